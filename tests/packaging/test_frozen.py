"""What a bundled copy writes into agents' settings. build/bundle/make.py tries the real one."""

import sys
from pathlib import Path

import pytest

from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.install import marks
from ai_memory_hooks.install.choices import Choices
from ai_memory_hooks.install.launcher import Launcher, app_program


@pytest.mark.parametrize(
    ("platform", "app", "program"),
    [
        ("linux", "ai-memory-app", "ai-memory"),
        ("win32", "ai-memory-app.exe", "windowless-ai-memory.exe"),
    ],
)
def test_agents_get_the_program_beside_the_app(monkeypatch, sandbox, platform, app, program):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "frozen", True, raising=False)
        patch.setattr(sys, "executable", str(sandbox.root / app))
        patch.setattr(sys, "platform", platform)
        launcher = Launcher(find_agent("claude-code"), sandbox.folder.root, Choices())
        commands, started_app = [launcher.hook("stop"), launcher.bridge()], app_program()
    assert started_app == [str(sandbox.root / app)]
    for command in commands:
        assert Path(command[0]) == sandbox.root / program
        assert marks.is_ours({"command": command})
