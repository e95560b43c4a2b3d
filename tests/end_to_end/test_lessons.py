"""A lesson's way from one agent's fix to another's model, through real hooks and a real server."""

import json
import os
import shutil
import subprocess
import time

from ai_memory_hooks.locations import HAS_KNOWLEDGE
from tests.rigs.agent_rig.runner import run_agent
from tests.support.agents import HookPlayer, hook_command
from tests.support.real_agents import set_up
from tests.support.sandbox import wait_for
from tests.upkeep.shop import MISSING_YAML

LESSON = "this error was fixed before"
CHECK = """\
grep -q eu-west region.txt && exit 0
echo "KeyError: 'BILLING_REGION'"
sleep 0.2
exit 1
"""


def backdate_journal(sandbox, days):
    for file in sandbox.folder.journal.iterdir():
        events = [json.loads(line) for line in file.read_bytes().splitlines()]
        file.write_text(
            "".join(json.dumps(e | {"at": e["at"] - days * 86400}) + "\n" for e in events)
        )
    shutil.rmtree(sandbox.folder.index)
    for page in sandbox.folder.wiki.rglob("*.md"):
        os.utime(page, (time.time() - days * 86400,) * 2)


def test_claude_code_fixes_an_error_and_days_later_codex_is_told(sandbox):
    repo = sandbox.repo()
    (repo / "check.sh").write_text(CHECK)
    options = set_up(sandbox, repo, ["claude", "codex"])
    sandbox.cli("stop")
    check = {"shell": "sh check.sh"}
    script = [check, {"write": "region.txt", "content": "eu-west\n"}, check, {"text": "Fixed."}]
    fixed = run_agent("claude", sandbox.home, repo, "Make the check pass", script, **options)
    assert fixed.returncode == 0, fixed.stderr
    sandbox.cli("hook-drain")
    sandbox.cli("stop")
    backdate_journal(sandbox, 9)

    (repo / "region.txt").write_text("nowhere\n")
    met = run_agent(
        "codex", sandbox.home, repo, "Ship it", [check, check, {"text": "Hm."}], **options
    )
    assert met.returncode == 0, met.stderr
    bodies = [json.dumps(request["body"]) for request in met.requests]
    assert LESSON not in bodies[0]
    assert bodies[-1].count(LESSON) == 1
    assert "`sh check.sh` passed after Claude Code edited `region.txt`" in bodies[-1]


def test_a_failure_wakes_a_stopped_server_so_that_the_lesson_still_comes(sandbox):
    repo = sandbox.repo()
    fixer, later = HookPlayer(sandbox, repo), HookPlayer(sandbox, repo)
    fixer.prompt("Make it run")
    fixer.run("python a.py", MISSING_YAML, 1)
    fixer.edit("requirements.txt")
    fixer.run("python a.py")
    sandbox.cli("hook-drain")
    sandbox.cli("stop")
    assert later.run("python a.py", MISSING_YAML, 1) == ""
    assert LESSON in wait_for(lambda: later.tool("Read", file_path="a.py"))


def test_only_a_hook_that_saw_a_failure_loads_the_wait(sandbox):
    sandbox.folder.prepare()
    for name in (HAS_KNOWLEDGE, "server.json"):  # A server that was killed.
        (sandbox.folder.run / name).write_text("{}")

    def imports(output, code):
        python, *arguments = hook_command("--agent", "claude-code", "--event", "post-tool-use")
        payload = {
            "session_id": "s",
            "tool_name": "Bash",
            "tool_input": {"command": "pytest"},
            "tool_response": {"stdout": output, "exit_code": code},
        }
        command = [python, "-X", "importtime", *arguments]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
        assert "not recorded" not in done.stderr
        return {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}

    imports("", 0)  # The first hook of all has more to do.
    added = imports("It broke", 1) - imports("3 passed, 0 errors", 0)
    assert added == {"ai_memory_hooks.capture.recall_wait"}
