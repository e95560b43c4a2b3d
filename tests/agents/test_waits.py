"""The two variables that bound a start hook, as the hook and the fallback script read them."""

import subprocess
import sys

import pytest

from ai_memory_hooks.capture.greeting import wait_budget
from ai_memory_hooks.install.choices import Choices, Form
from tests.support.homes import install, put

VARIABLE = "AI_MEMORY_HOOK_HANDOFF_TIMEOUT_MINUTES"
each_value = pytest.mark.parametrize(
    ("minutes", "seconds"),
    [("2", 120), (" 60 ", 3600), ("999", 3600), ("0", 3), ("-1", 3), ("1.5", 3), ("", 3)],
)


@each_value
def test_the_hook(monkeypatch, minutes, seconds):
    monkeypatch.setenv(VARIABLE, minutes)
    assert wait_budget(VARIABLE) == seconds


@each_value
@pytest.mark.skipif(sys.platform == "win32", reason="runs the shell script")
def test_the_script(sandbox, minutes, seconds):
    install(sandbox, "codex", choices=Choices(form=Form.POSIX, server_url="http://x.invalid"))
    put(sandbox.root / "bin/curl", '#!/bin/sh\necho "$*"\n').chmod(0o755)
    path = f"{sandbox.root}/bin:{sandbox.env['PATH']}"
    env = sandbox.env | {"PATH": path, VARIABLE: minutes, "AI_MEMORY_AUTH_TOKEN": "hunter2pw"}
    [script] = sandbox.folder.root.glob("hooks/*.sh")
    arguments = subprocess.check_output([script, "session-start"], input="{}", env=env, text=True)
    assert f"--max-time {seconds} " in arguments
    assert "hunter2pw" not in arguments
