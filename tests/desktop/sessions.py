"""Agent sessions, played through the real hook."""

import json
import subprocess
import sys

from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.install.choices import Choices
from ai_memory_hooks.install.launcher import Launcher
from tests.support.sandbox import NO_SERVER


class Session:
    def __init__(self, sandbox, checkout, name, agent="claude-code"):
        self._sandbox, self._checkout, self._name = sandbox, checkout, name
        self._launcher = Launcher(find_agent(agent), sandbox.folder.root, Choices())

    def send(self, moment, **payload):
        return subprocess.run(
            self._launcher.hook(moment, windowless=False),
            input=json.dumps({"session_id": self._name, "cwd": str(self._checkout), **payload}),
            env=self._sandbox.env | NO_SERVER,
            stdout=subprocess.PIPE,
            stderr=sys.__stderr__,
            encoding="utf-8",
            check=True,
        ).stdout

    def start(self):
        return self.send("session-start", source="startup")

    def prompt(self, text):
        self.send("user-prompt-submit", prompt=text)

    def tool(self, name, error=None, **given):
        moment = "post-tool-use-failure" if error else "post-tool-use"
        self.send(moment, tool_name=name, tool_input=given, error=error)

    def end(self):
        self.send("session-end", reason="exit")

    def leave_unfinished(self, goal):
        self.prompt(goal)
        error = "Exit code 1\ncalc.py:2: AssertionError\nFAILED test_calc.py::test_add"
        self.tool("Bash", error, command="pytest -q")
        self.end()
