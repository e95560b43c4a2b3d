"""An agent that has our hooks twice: from `setup`, and from the plugin."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agents import HookPlayer, context_in, run_hook
from tests.support.homes import put
from tests.support.hook_events import spooled
from tests.support.sandbox import NO_SERVER

PLUGIN = "ai-memory@ai-memory-desktop"


@pytest.fixture
def by_setup(sandbox, repo):
    def fire(event, *flags, **fields):
        payload = {"session_id": "s", "cwd": str(repo), **fields}
        flags = ("--data-dir", str(sandbox.folder.root), *flags)
        return context_in(run_hook(sandbox, "claude-code", event, payload, *flags).stdout)

    return fire


@pytest.fixture
def by_plugin(sandbox, repo):
    def fire(event, **fields):
        payload = json.dumps({"session_id": "s", "cwd": str(repo), **fields})
        done = sandbox.cli("hook", "--agent", "claude-code", "--event", event, stdin=payload)
        return context_in(done.stdout)

    return fire


def prompts(sandbox):
    return [record.get("text") for record in spooled(sandbox)]


def test_a_plugin_added_later_brings_no_second_greeting(sandbox, repo, by_setup, by_plugin):
    by_setup("user-prompt-submit", session_id="earlier", prompt="hello")
    HookPlayer(sandbox, repo, "codex", env=NO_SERVER).work("Mend the adder").end()
    assert "Mend the adder" in by_setup("session-start")
    assert by_plugin("session-start") == ""


def test_each_event_is_stored_once_and_a_repeat_is_an_event(sandbox, by_setup, by_plugin):
    with ThreadPoolExecutor(2) as pool:
        for text in ("go", "yes", "yes", "yes"):
            hooks = [
                pool.submit(by, "user-prompt-submit", prompt=text) for by in (by_setup, by_plugin)
            ]
            assert [hook.result() for hook in hooks] == ["", ""]
    assert prompts(sandbox) == ["go", "yes", "yes", "yes"]


def test_nothing_is_lost_when_one_of_the_two_stops_running(sandbox, by_setup, by_plugin):
    by_setup("user-prompt-submit", prompt="yes")
    by_plugin("user-prompt-submit", prompt="yes")
    by_plugin("user-prompt-submit", prompt="yes")
    for note in sandbox.folder.run.glob("launchers/*.events/*seen-by*"):
        os.utime(note, (0, 0))
    by_plugin("user-prompt-submit", prompt="yes")
    assert prompts(sandbox) == ["yes"] * 3


def test_the_plugin_keeps_no_prompt_that_setup_would_not(sandbox, by_plugin):
    sandbox.cli("install-hooks", "--agent", "claude-code", "--no-capture-prompts", "--apply")
    by_plugin("user-prompt-submit", prompt="my own words")
    assert prompts(sandbox) == [None]


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude-code", ".claude/settings.json", json.dumps({"enabledPlugins": {PLUGIN: True}})),
        ("codex", ".codex/config.toml", f'[plugins."{PLUGIN}"]\nenabled = true\n'),
    ],
)
def test_doctor_names_a_plugin_beside_setup(sandbox, agent, file, text):
    settings = put(sandbox.home / file, text)
    assert f"through the plugin {PLUGIN}" in sandbox.cli("doctor", check=False).stdout
    sandbox.cli("install-hooks", "--agent", agent, "--apply")
    assert "connected twice" in sandbox.cli("doctor", check=False).stdout
    settings.write_text(settings.read_text().replace("true", "false"))
    assert "connected twice" not in sandbox.cli("doctor", check=False).stdout
