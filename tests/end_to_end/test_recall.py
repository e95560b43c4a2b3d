"""Knowledge on its way to an agent, through real hooks and a real server."""

import json
import os
import signal

from tests.end_to_end.test_lessons import backdate_journal
from tests.rigs.agent_rig.runner import run_agent
from tests.support.agents import HookPlayer
from tests.support.real_agents import set_up
from tests.support.transcripts import ClaudeTranscript

RULE = "Remember for the future: to release, run scripts/stamp.sh before tagging."
CHOICE = "Let's use integer cents for invoice totals, because floats round 2.675 down."


def test_a_rule_given_to_claude_code_reaches_codex_days_later_where_it_applies(sandbox):
    repo = sandbox.repo()
    options = set_up(sandbox, repo, ["claude", "codex"])
    sandbox.cli("stop")
    given = run_agent("claude", sandbox.home, repo, RULE, [{"text": "Noted."}], **options)
    assert given.returncode == 0, given.stderr
    sandbox.cli("hook-drain")
    sandbox.cli("stop")
    backdate_journal(sandbox, 40)

    def sent_to_model(prompt):
        done = run_agent("codex", sandbox.home, repo, prompt, [{"text": "Done."}], **options)
        assert done.returncode == 0, done.stderr
        return json.dumps(done.requests[0]["body"])

    assert "stamp.sh" not in sent_to_model("Rename the cart module")
    assert sent_to_model("Please release version 2.4").count("scripts/stamp.sh before tagging") == 1


def test_the_first_edit_of_a_file_is_told_with_no_word_from_the_server(sandbox):
    repo = sandbox.repo()
    server = sandbox.serve()["pid"]
    first, later = HookPlayer(sandbox, repo), HookPlayer(sandbox, repo)
    first.turn(CHOICE, "totals.py")
    first.end()
    sandbox.cli("hook-drain")
    later.start()
    os.kill(server, signal.SIGSTOP)
    try:
        assert later.prompt("Add a discount") == ""  # It gives up on a server that hangs.
        assert later.edit("cart.py") == ""
        assert "floats round 2.675 down" in later.edit("totals.py")
        assert later.edit("totals.py") == ""
    finally:
        os.kill(server, signal.SIGCONT)
    sandbox.cli("hook-drain")
    assert later.tool("Read", file_path="cart.py") == ""
    assert "at an edit: Use integer cents" in sandbox.cli("recall", "told", later.session_id).stdout


def test_bootstrap_learns_as_live_capture_does_and_review_keeps_a_suggestion(sandbox):
    repo = sandbox.repo()
    transcript = ClaudeTranscript(sandbox.home, repo, "old")
    for prompt in (RULE, "Always regenerate the protobuf stubs"):
        transcript.prompt(prompt)
        transcript.reply("Done.")
    sandbox.cli("bootstrap", cwd=repo)
    (rule,) = sandbox.folder.wiki.glob("*/*/_rules/*.md")
    assert "scripts/stamp.sh" in rule.read_text()

    listed = sandbox.cli("review", cwd=repo).stdout
    assert "rule: Always regenerate the protobuf stubs" in listed
    assert "Wrote" in sandbox.cli("review", "keep", listed.split()[0], cwd=repo).stdout
    assert "protobuf stubs" in HookPlayer(sandbox, repo).start()
    sandbox.cli("recall", "off")
    assert HookPlayer(sandbox, repo).start() == ""
