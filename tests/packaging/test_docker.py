"""With no engine at hand: the image's package list, and what the wrappers ask of an engine."""

import subprocess
import sys

import pytest

from tests.support.tools import CHECKOUT, DEPENDENCIES, need

DOCKER = CHECKOUT / "build" / "docker"
ENGINE = """#!/bin/sh
(IFS='|'; echo "$*") >>"$0.calls"
[ "$1" != "$FAILING" ]
"""


def test_the_image_leaves_out_only_what_the_app_needs():
    printed = subprocess.check_output([sys.executable, DOCKER / "requirements.py"], text=True)
    left_out = {each.partition(">")[0] for each in set(DEPENDENCIES) - set(printed.splitlines())}
    assert left_out == {"PySide6-Essentials", "desktop-notifier", "qasync"}


@pytest.fixture(params=["sh", "powershell"])
def wrapper(request, sandbox):
    if sys.platform == "win32":
        pytest.skip("the stand-in engine is a shell script")
    engine = sandbox.root / "engine"
    engine.write_text(ENGINE)
    engine.chmod(0o755)
    if request.param == "sh":
        command = [DOCKER / "ai-memory-docker"]
    else:
        command = [need("pwsh"), "-NoProfile", "-File", DOCKER / "ai-memory-docker.ps1"]

    def run(*arguments, **variables):
        env = sandbox.env | {"AI_MEMORY_DOCKER": engine} | variables
        status = subprocess.run([*command, *arguments], env=env, input=b"").returncode
        return status, engine.with_suffix(".calls").read_text().splitlines()

    return run


def test_up_replaces_the_container_on_loopback_and_hides_the_token(wrapper):
    status, calls = wrapper("up", AI_MEMORY_AUTH_TOKEN="made-up-token")
    assert status == 0
    assert [call.partition("|")[0] for call in calls] == ["image", "container", "stop", "rm", "run"]
    assert calls[-1].endswith(
        "|--publish|127.0.0.1:49374:49374|--volume|ai-memory-desktop-data:/data"
        "|--env|AI_MEMORY_AUTH_TOKEN|ai-memory-desktop"
    )


def test_up_never_pulls_an_image(wrapper):
    assert wrapper("up", FAILING="image") == (1, ["image|inspect|ai-memory-desktop"])


def test_other_commands_go_inside_with_their_words_and_status(wrapper):
    call = "exec|--interactive|ai-memory-desktop|ai-memory|search|it's $x *|-n|3"
    assert wrapper("search", "it's $x *", "-n", "3", FAILING="exec") == (1, [call])
