"""Plays an agent's side of a session, as Claude Code would send it to its hooks."""

import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

import ai_memory_hooks
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.capture.payload import Payload
from ai_memory_hooks.capture.policy import DROP, Policy
from ai_memory_hooks.capture.record import decide, make_record
from ai_memory_hooks.capture.spool import DELIVERED, Spool, session_key
from ai_memory_hooks.errors import UnavailableError

MADE_UP_TOKEN = "ghp_" + "a1B2" * 9
PYTEST_FAILURE = """\
F                                                                        [100%]
=================================== FAILURES ===================================
___________________________________ test_add ___________________________________

    def test_add():
>       assert add(2, 3) == 5
E       assert -1 == 5
E        +  where -1 = add(2, 3)

test_calc.py:5: AssertionError
=========================== short test summary info ============================
FAILED test_calc.py::test_add - assert -1 == 5
1 failed in 0.03s"""

_numbers = itertools.count(1)


class Clock:
    """Real time, plus whatever a test skips."""

    def __init__(self):
        self.skipped = 0

    def __call__(self):
        return time.time() + self.skipped

    def skip(self, *, minutes=0, days=0):
        self.skipped += minutes * 60 + days * 86400


def hook_command(*args):
    """The hook in an interpreter that has nothing but the standard library."""
    start = "import sys;sys.path.append(sys.argv[1]);from ai_memory_hooks.hook import main;"
    folder = str(Path(ai_memory_hooks.__file__).parents[1])
    return [sys.executable, "-I", "-S", "-c", start + "sys.exit(main(sys.argv[2:]))", folder, *args]


def run_hook(sandbox, agent, event, payload, *args, env=None):
    return subprocess.run(
        hook_command("--agent", agent, "--event", event, *args),
        input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
        env=sandbox.env | (env or {}),
        capture_output=True,
    )


def section(told, heading):
    """What a handoff has under a heading."""
    return told.partition(f"\n## {heading}")[2].partition("\n\n")[0]


def context_in(stdout):
    return json.loads(stdout).get("hookSpecificOutput", {}).get("additionalContext", "")


class _Player:
    """Each method returns what the agent was told, if anything."""

    def __init__(self, cwd, agent="claude-code", session_id=None, **fields):
        self.cwd, self.agent, self.fields = Path(cwd), agent, fields
        self.session_id = session_id or f"session-{next(_numbers)}"
        self.key = session_key(agent, self.session_id)

    def send(self, event, **payload):
        common = {"session_id": self.session_id, "cwd": str(self.cwd)}
        return self._deliver(event, common | self.fields | payload)

    def start(self, source="startup"):
        return self.send("session-start", source=source)

    def prompt(self, text):
        return self.send("user-prompt-submit", prompt=text)

    def tool(self, name, response="", **arguments):
        return self.send(
            "post-tool-use", tool_name=name, tool_input=arguments, tool_response=response
        )

    def run(self, command, output="", code=0):
        return self.tool("Bash", {"stdout": output, "exit_code": code}, command=command)

    def edit(self, path):
        """Really changes the file, so that git sees it."""
        file = self.cwd / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as out:
            out.write("# changed\n")
        return self.tool("Edit", file_path=str(file))

    def plan(self, *items):
        return self.tool("TodoWrite", todos=[{"content": t, "status": s} for t, s in items])

    def say(self, text):
        """In the middle of a turn, as the plugins report it."""
        return self.send("assistant-message", last_assistant_message=text)

    def turn(self, prompt, *files, reply="Done."):
        self.prompt(prompt)
        for file in files:
            self.edit(file)
        return self.reply(reply)

    def reply(self, text="Done."):
        return self.send("stop", last_assistant_message=text)

    def end(self, reason="other"):
        return self.send("session-end", reason=reason)

    def work(self, goal="Fix the failing test in calc.py", file="calc.py"):
        """Start, and get as far as a failing test and an edit."""
        self.start()
        self.prompt(goal)
        self.run("pytest -q", PYTEST_FAILURE, 1)
        self.edit(file)
        return self

    def ask(self, question="What does git rebase do?"):
        """A whole session that changes nothing. Returns its greeting."""
        greeting = self.start()
        self.prompt(question)
        self.reply("It replays commits.")
        self.end()
        return greeting


class HookPlayer(_Player):
    """Through real hook processes, and whatever server they find or start."""

    def __init__(self, sandbox, cwd, agent="claude-code", session_id=None, env=None, **fields):
        super().__init__(cwd, agent, session_id, **fields)
        self._sandbox, self._env = sandbox, env

    def _deliver(self, event, payload):
        done = run_hook(self._sandbox, self.agent, event, payload, env=self._env)
        assert (done.returncode, done.stderr) == (0, b"")
        return context_in(done.stdout)


class Player(_Player):
    """The same capture code inside this process, with an `Engine` in place of a server."""

    def __init__(self, engine, cwd, agent="claude-code", session_id=None, **fields):
        super().__init__(cwd, agent, session_id, **fields)
        self._engine = engine
        self.process = None
        self.confirms_delivery = True

    def _deliver(self, event, values):
        data_dir = str(self._engine.folder.root)
        payload, spool = Payload(find_agent(self.agent), values), Spool(data_dir)
        policy, moment = Policy(values["cwd"], data_dir), payload.moment(event)
        if not moment or (decision := decide(payload, moment, policy)).outcome == DROP:
            return ""
        record = make_record(payload, moment, policy, decision)
        spool.add(record | {"at": self._engine.clock(), "process": self.process})
        if moment != "session-start":
            return spool.take_notice(self.key)
        try:
            greeting = self._engine.greeter.greet(session_key(self.agent, record["session"]))
        except UnavailableError:  # Its team server is away, and a hook then says nothing.
            return ""
        if greeting.claimed and self.confirms_delivery:
            confirmation = {"moment": DELIVERED, "handoff": greeting.claimed}
            spool.add(record | confirmation | {"at": self._engine.clock()})
        return greeting.text
