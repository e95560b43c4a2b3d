"""What `bootstrap` makes of refusals, slow commands, pauses and an agent's own words."""

import json
from datetime import UTC, datetime

import pytest

from ai_memory_hooks.capture.choices import CaptureChoices
from tests.support.agents import PYTEST_FAILURE
from tests.support.homes import put
from tests.support.transcripts import ClaudeTranscript


def imported(engine):
    [session] = engine.recording.sessions()
    return engine.recording.work(session), engine.wiki.read(session.project, session.page).body


@pytest.mark.parametrize(
    "result",
    [
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "Permission to use Bash with command pytest has been denied.",
        "<tool_use_error>Cancelled: a parallel call failed</tool_use_error>",
    ],
)
def test_a_command_that_never_ran_did_not_fail(sandbox, engine, bootstrap, repo, result):
    old = ClaudeTranscript(sandbox.home, repo, days_ago=3).prompt("Fix the rounding")
    old.tool("Bash", result, failed=True, command="pytest -q").reply()
    bootstrap(repo)
    work, page = imported(engine)
    assert work.failures.open == [] and "failed" not in page


def test_words_decisions_summaries_and_commits_are_kept(sandbox, engine, bootstrap, repo):
    old = ClaudeTranscript(sandbox.home, repo, days_ago=3).prompt("Fix the rounding")
    old.reply("The cause is round(), which goes to the even digit.")
    refusal = "The user doesn't want to proceed with this tool use. the user said:\nnot the tests"
    old.tool("Edit", refusal, failed=True, file_path=str(repo / "test_calc.py"))
    old.add("user", "So far, the rounding.", isCompactSummary=True)
    old.tool("Edit", file_path=str(repo / "calc.py"))
    old.run("git commit -am 'Round half up'", "[main 1a2b3c4] Round half up\n 1 file changed")
    old.reply()
    bootstrap(repo)
    work, page = imported(engine)
    for part in ("even digit", "not the tests", "So far, the rounding", "`1a2b3c4`: Round half up"):
        assert part in page
    assert (list(work.files), work.unfinished()) == (["calc.py"], ())


def test_an_older_codex_rollout_keeps_a_slow_commands_result(sandbox, engine, bootstrap, repo):
    def call(name, output, **arguments):
        made = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        result = {"type": "function_call_output", "output": output}
        return [("response_item", each | {"call_id": name}) for each in (made, result)]

    at = datetime(2026, 1, 5, tzinfo=UTC).isoformat()
    records = [
        ("session_meta", {"id": "slow", "cwd": str(repo), "timestamp": at}),
        ("event_msg", {"type": "user_message", "message": "Run the tests"}),
        *call("exec_command", "Process running with session ID 7\nOutput:\n", cmd="pytest -q"),
        *call("write_stdin", "Process running with session ID 7\nOutput:\n..", session_id=7),
        *call(
            "write_stdin", f"Process exited with code 1\nOutput:\n{PYTEST_FAILURE}", session_id=7
        ),
    ]
    lines = (json.dumps({"timestamp": at, "type": kind, "payload": data}) for kind, data in records)
    put(sandbox.home / ".codex/sessions/2026/01/05/rollout-slow.jsonl", "\n".join(lines) + "\n")
    bootstrap(repo)
    (failure,) = imported(engine)[0].failures.open
    assert (failure.command.command, failure.command.exit_code) == ("pytest -q", 1)
    assert "E       assert -1 == 5" in failure.command.errors


@pytest.mark.parametrize("how", ["pause", "off"])
def test_work_while_capture_was_paused_or_off_is_left_out(sandbox, engine, bootstrap, repo, how):
    choices = CaptureChoices(str(sandbox.folder.root))
    partly = ClaudeTranscript(sandbox.home, repo, "partly").prompt("Fix the rounding").reply()
    choices.pause() if how == "pause" else choices.set_folder(str(repo), capture=False)
    partly.prompt("Said in confidence").run("echo in confidence").reply("Kept in confidence.")
    ClaudeTranscript(sandbox.home, repo, "wholly").prompt("All in confidence").reply()
    choices.resume() if how == "pause" else choices.set_folder(str(repo), capture=True)
    partly.add("user", "A summary of what was said in confidence.", isCompactSummary=True)
    partly.prompt("Add the export").reply()
    bootstrap(repo, force=True)
    assert imported(engine)[0].prompts == ["Fix the rounding", "Add the export"]
    assert b"in confidence" not in sandbox.stored_bytes()
