"""The hooks that `setup` installs, against an interpreter that does nothing.

python -m tests.benchmarks.hooks [--bundle FOLDER]
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace

from tests.support.agents import PYTEST_FAILURE, HookPlayer, context_in
from tests.support.sandbox import BIN, NO_SERVER, Sandbox
from tests.support.transcripts import ClaudeTranscript

ROUNDS = 40
BARE = [sys.executable, "-I", "-S", "-c", "pass"]
# In a process of its own, whose end the server takes for the agent's death.
_KILLED_SESSION = "import sys,tests.benchmarks.hooks as h; h.killed_session(*sys.argv[1:])"


def installed_command(sandbox, event):
    settings = json.loads((sandbox.home / ".claude/settings.json").read_text())
    handler = settings["hooks"][event][0]["hooks"][0]
    return (
        [handler["command"], *handler["args"]]
        if "args" in handler
        else shlex.split(handler["command"])
    )


def timed(sandbox, command, payload=None):
    stdin = json.dumps(payload).encode()
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, env=sandbox.env, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    assert not done.stderr, done.stderr
    return seconds, done.stdout


def report(name, pairs):
    ours, bare = (median(column) for column in zip(*pairs, strict=True))
    print(f"{name:<58} {ours / bare:5.2f}x  ({ours * 1000:.1f} ms against {bare * 1000:.1f} ms)")


def tool_hook(sandbox, name, repo, event, **fields):
    command = installed_command(sandbox, event)
    payload = {"session_id": "tools", "cwd": str(repo), "tool_name": "Bash", **fields}
    timed(sandbox, command, payload)
    pairs = [(timed(sandbox, command, payload)[0], timed(sandbox, BARE)[0]) for _ in range(ROUNDS)]
    report(name, pairs)


def start_hook(sandbox):
    command, pairs = installed_command(sandbox, "SessionStart"), []
    for number in range(ROUNDS // 2):
        repo = sandbox.repo(f"shop-{number}")
        HookPlayer(sandbox, repo).work().end()
        sandbox.cli("hook-drain")
        payload = {"session_id": f"next-{number}", "cwd": str(repo), "source": "startup"}
        bare, _ = timed(sandbox, BARE)
        seconds, reply = timed(sandbox, command, payload)
        assert "assert -1 == 5" in context_in(reply)
        pairs.append((seconds, bare))
    report("start hook that claims a handoff (target 8x)", pairs)


def start_hook_after_a_kill(sandbox):
    """No server ran during the session, so the hook waits for one to start and read it all."""
    command, seconds = installed_command(sandbox, "SessionStart"), {0: [], 50: []}
    for number in range(6):
        megabytes = (0, 50)[number % 2]
        sandbox.cli("stop")
        repo = sandbox.repo(f"killed-{number}")
        subprocess.run(
            [sys.executable, "-c", _KILLED_SESSION, repo, sandbox.home, str(megabytes)],
            cwd=Path(__file__).parents[2],
            env=sandbox.env | NO_SERVER,
            check=True,
        )
        payload = {"session_id": f"after-{number}", "cwd": str(repo), "source": "startup"}
        took, reply = timed(sandbox, command, payload)
        assert "It was killed" in context_in(reply) and "The last word" in context_in(reply)
        seconds[megabytes].append(took)
    pairs = list(zip(seconds[50], seconds[0], strict=True))
    report("cold start hook after a kill, 50 MB transcript against none", pairs)


def killed_session(repo, home, megabytes):
    """250 tool calls, each with a message and its share of the transcript's bulk."""
    transcript = ClaudeTranscript(home, repo, Path(repo).name)
    outside = SimpleNamespace(env=dict(os.environ))
    player = HookPlayer(
        outside, repo, session_id=Path(repo).name, transcript_path=str(transcript.path)
    )
    player.work()
    for number in range(250):
        transcript.reply(f"Call {number} shows that the cache is not at fault.")
        for _ in range(10):
            transcript.tool("Read", "a line of a file\n" * (int(megabytes) * 23), file_path="x")
        player.tool("Read", file_path="x")
    transcript.reply("The last word is that the key lacks the locale.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--bundle", type=Path, metavar="FOLDER", help="a built app, to time instead"
    )
    programs = (parser.parse_args().bundle or BIN).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch))
        try:
            setup = ["setup", "--yes", "--no-service", "--no-app", "--agent", "claude-code"]
            timed(sandbox, [programs / "ai-memory", *setup])
            plain, marked = sandbox.repo("plain"), sandbox.repo("marked")
            (marked / ".ai-memory.toml").write_text('[capture]\nignore_paths = ["**/.env"]\n')
            passing = {
                "tool_input": {"command": "pytest -q"},
                "tool_response": {"stdout": "9 passed"},
            }
            secret = passing | {
                "tool_response": {"stdout": "DB_PASSWORD=made-up postgres://u:p@h/x"}
            }
            edit = {"tool_name": "Edit", "tool_input": {"file_path": "calc.py"}}
            failing = {"tool_input": {"command": "pytest -q"}, "error": PYTEST_FAILURE}
            tool_hook(sandbox, "tool hook, a command (target 3x)", plain, "PostToolUse", **passing)
            tool_hook(sandbox, "tool hook, an edit", plain, "PostToolUse", **edit)
            tool_hook(
                sandbox, "tool hook, a failed command", plain, "PostToolUseFailure", **failing
            )
            tool_hook(sandbox, "tool hook, with ignore_paths", marked, "PostToolUse", **passing)
            tool_hook(sandbox, "tool hook, with secrets to redact", plain, "PostToolUse", **secret)
            sandbox.serve()
            sandbox.cli("hook-drain")
            tool_hook(
                sandbox, "tool hook, a command, server running", plain, "PostToolUse", **passing
            )
            start_hook(sandbox)
            start_hook_after_a_kill(sandbox)
        finally:
            sandbox.close()


if __name__ == "__main__":
    main()
