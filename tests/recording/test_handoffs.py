"""Handoffs from end to end, through the real capture code, journal and git."""

import subprocess
import sys

import pytest

from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.sessions.events import Change
from ai_memory_hooks.capture.process import inspect
from ai_memory_hooks.errors import ConflictError
from tests.support import long_session
from tests.support.agents import PYTEST_FAILURE, Player
from tests.support.tools import need

GOAL = "Fix the failing test in calc.py"
ESSENTIALS = (GOAL, "`pytest -q`", "assert -1 == 5", "Changed: `calc.py`")


def states(engine):
    return [h.state for h in reversed(engine.recording.handoffs.find(every_state=True))]


def lacking(text, parts=ESSENTIALS):
    return [part for part in parts if part not in text]


def test_an_empty_session_does_not_use_up_the_handoff(engine, agent):
    agent().work().end()
    empty = agent()
    empty.start()
    empty.end()
    assert states(engine) == ["abandoned"]
    assert lacking(agent("codex").start()) == []
    assert states(engine) == ["claimed"]


def test_a_quick_question_neither_uses_it_up_nor_buries_it(agent):
    agent().work().end()
    for _ in range(3):
        assert GOAL in agent().ask()
    assert lacking(agent("codex").start()) == []


@pytest.mark.parametrize("mark", [{"agent_id": "a1"}, {"parent_session_id": "p"}])
def test_child_sessions_take_and_leave_nothing(engine, agent, mark):
    agent().work().end()
    for _ in range(3):
        child = agent(**mark)
        assert child.start() == ""
        child.work("List the files", "child.py").end()
    assert states(engine) == ["open"]
    assert len(engine.recording.sessions()) == 1


def test_a_killed_agent_leaves_a_handoff(engine, agent):
    process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    first = agent()
    first.process = (process.pid, inspect(process.pid)[2])
    first.work()
    assert states(engine) == []
    process.kill()
    process.communicate()
    assert lacking(agent("codex").start(), [*ESSENTIALS, "It was killed"]) == []
    assert states(engine) == ["claimed"]


def test_an_agent_with_pids_of_its_own_is_alive_until_it_ends(engine, agent):
    own_pids = [need("unshare"), "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*own_pids, "true"]).returncode:
        pytest.skip("this system does not let users make namespaces")
    say_who = (
        "import os; from ai_memory_hooks.capture.process import inspect; "
        "print(os.getpid(), inspect(os.getpid())[2], flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*own_pids, sys.executable, "-c", say_who], **pipes) as sandboxed:
        pid, birth = sandboxed.stdout.readline().split()
        first = agent()
        first.process = (int(pid), birth)
        first.work()
        assert states(engine) == []
        sandboxed.communicate("\n")
    assert states(engine) == ["open"]


def test_with_no_process_to_watch_silence_ends_a_session(engine, agent, clock):
    slow = agent().work()
    clock.skip(minutes=29)
    assert states(engine) == []
    clock.skip(minutes=1)
    assert states(engine) == ["open"]
    slow.reply("That took a while.")
    assert states(engine) == ["closed"]


def test_an_api_error_opens_a_handoff_and_going_on_takes_it_back(engine, agent):
    first = agent().work()
    first.send("StopFailure", error="rate_limit")
    assert states(engine) == ["open"]
    first.prompt("try again")
    assert states(engine) == ["closed"]
    first.end()
    assert states(engine) == ["closed", "open"]


def test_a_stuck_session_is_shown_taken_over_by_an_edit_and_told_once(engine, agent):
    stuck = agent("codex").work()
    agent().ask()
    second = agent()
    assert lacking(second.start(), [*ESSENTIALS, "still its own"]) == []
    second.prompt("continue")
    second.run("pytest -q", PYTEST_FAILURE, 1)
    second.edit("other.py")
    assert [h.from_agent for h in engine.recording.handoffs.find(every_state=True)] == [
        "claude-code"
    ]
    second.edit("calc.py")
    taken = engine.recording.handoffs.find(every_state=True)
    assert [(h.closed_by, h.owner_session) for h in taken if h.session == stuck.key] == [
        (Change.TAKE_UP, second.key)
    ]
    assert "took over its work" in stuck.prompt("are you back?")
    assert stuck.prompt("well?") == ""


def test_a_session_that_goes_on_keeps_its_work(engine, agent):
    busy, second = agent("codex").work(), agent()
    second.start()
    busy.edit("calc.py")
    second.edit("calc.py")
    assert states(engine) == []


def test_a_session_that_ends_after_it_was_shown_is_taken_up_too(engine, agent):
    quitting, second = agent("codex").work(), agent()
    second.start()
    quitting.end()
    assert states(engine) == ["open"]
    second.edit("calc.py")
    assert states(engine) == ["closed"]


def test_parallel_sessions_both_survive_and_the_next_agent_learns_of_both(engine, agent):
    one, two = agent().work("Speed up the importer", "a.py"), agent().work("Mend the login", "b.py")
    one.end()
    two.end()
    assert lacking(agent("codex").start(), ["> Mend the login", "Speed up the importer"]) == []
    assert states(engine) == ["open", "claimed"]


def test_unfinished_work_is_carried_from_owner_to_owner(engine, agent):
    first = agent().work()
    first.prompt("No, keep the signature")
    first.plan(("Update the changelog", "pending"))
    first.end()
    second = agent("codex")
    second.start()
    second.prompt("continue")
    second.run("git status")
    assert states(engine) == ["claimed"]
    second.edit("calc.py")
    second.end()
    assert states(engine) == ["closed", "open"]
    carried = [*ESSENTIALS, "keep the signature", "Update the changelog", "from Codex"]
    assert lacking(agent("gemini-cli").start(), carried) == []
    assert engine.recording.handoffs.find(every_state=True)[0].title == GOAL


def test_a_rerun_that_passes_takes_it_up_and_clears_the_failure(engine, agent):
    agent().work().end()
    second = agent("codex")
    second.start()
    second.run("python -m pytest", "1 passed in 0.1s")
    second.end()
    text = agent().start()
    assert "Failed, then passed" in text
    assert "still fail" not in text


def test_finished_work_is_a_few_lines_and_closes_on_delivery(sandbox, engine, agent, repo):
    first = agent().work()
    first.run("pytest -q", "1 passed in 0.1s")
    first.reply("Fixed.")
    first.end()
    assert engine.recording.handoffs.find()[0].unfinished == ("uncommitted-edits",)
    sandbox.git(repo, "commit", "-qam", "Fix")
    text = agent("codex").start()
    assert "Finished work" in text
    assert len(text.splitlines()) < 12
    assert states(engine) == ["closed"]


def test_it_says_when_the_checkout_has_moved(sandbox, engine, agent, repo):
    agent().work().end()
    assert states(engine) == ["open"]
    sandbox.git(repo, "switch", "-qc", "hotfix")
    assert "has moved since: it is now on `hotfix`" in agent().start()


def test_an_unconfirmed_delivery_is_abandoned_and_not_lost(engine, agent, clock):
    agent().work().end()
    deaf = agent("codex")
    deaf.confirms_delivery = False
    deaf.start()
    clock.skip(minutes=1)
    assert states(engine) == ["abandoned"]
    assert GOAL in agent().start()


def test_a_resumed_session_takes_its_handoff_back_and_leaves_it_again(engine, agent):
    first = agent().work()
    first.end()
    assert states(engine) == ["open"]
    assert first.start("resume") == ""
    assert states(engine) == ["closed"]
    first.end()
    assert lacking(agent().start()) == []


def test_after_clear_one_line_points_to_the_earlier_work(engine, agent):
    agent().work().end("clear")
    *_, line, _ = agent().start("clear").splitlines()
    engine.recording.catch_up()
    with open(line.removeprefix("The work before /clear is in "), encoding="utf-8") as page:
        assert GOAL in page.read()
    assert states(engine) == ["open"]


def test_a_persons_claim_goes_to_the_next_session_and_a_loser_is_told_who_won(engine, agent):
    agent().work("The older task", "a.py").end()
    agent(session_id="newer").work("The newer task", "b.py").end()
    older = engine.recording.handoffs.find()[-1]
    engine.recording.handoffs.change(older.id, Change.CLAIM)
    assert "> The older task" in agent("gemini-cli").start()
    with pytest.raises(ConflictError, match="claimed by a Gemini CLI session"):
        engine.recording.handoffs.change(older.id, Change.CLAIM)


def test_claiming_at_start_can_be_turned_into_an_offer(engine, agent, repo):
    HandoffSettings.save(engine.folder, offer_in=["default/shop"])
    agent().work().end()
    second = agent("codex")
    text = second.start()
    assert GOAL in text
    assert "assert -1 == 5" not in text
    assert states(engine) == ["open"]
    engine.recording.handoffs.accept(
        engine.projects.resolve(str(repo)), engine.recording.session(second.key)
    )
    assert states(engine) == ["closed"]


def test_handoffs_belong_to_one_worktree(sandbox, engine, agent, repo):
    sandbox.git(repo, "worktree", "add", "-q", sandbox.root / "feature")
    (repo / "web").mkdir()
    agent().work().end()
    assert Player(engine, sandbox.root / "feature").start() == ""
    assert GOAL in Player(engine, repo / "web").start()


def test_injected_text_is_never_captured_again(engine, agent):
    agent().work().end()
    second = agent("gemini-cli")
    text = second.start()
    second.prompt(f"<hook_context>{text}</hook_context>\n\nTidy up")
    second.prompt(f"{text}\nand go on")
    assert engine.recording.work(engine.recording.session(second.key)).prompts == [
        "Tidy up",
        "and go on",
    ]


def test_a_correction_is_kept_and_claims_stand_apart_from_results(agent):
    first = agent().work()
    first.reply("The cache is broken.")
    first.prompt("no, my script was wrong")
    first.end()
    text = agent("codex").start()
    before_claims, claims = text.split("(its claims, not checked)")
    assert "no, my script was wrong" in before_claims
    assert "The cache is broken" not in before_claims
    assert "before the latest prompt:\n- The cache is broken." in claims


def test_500_calls_and_long_chinese_prompts_fit_the_budget_most_useful_first(agent):
    first = agent()
    first.start()
    for turn in range(50):
        first.prompt(f"第{turn}步：不要改接口，" + "把数据库迁移到新集群" * 150)
        for call in range(5):
            first.tool("Edit", file_path=f"模块/文件{turn}-{call}.py")
            first.run(f"./迁移-{turn}-{call}.sh", f"错误 error {turn} {call} " + "坏" * 400, 1)
    first.run("pytest -q", PYTEST_FAILURE, 1)
    first.plan(*((f"任务{n}" + "很长" * 90, "pending") for n in range(40)))
    first.reply("说明" * 3000)
    first.end()
    text = agent("codex").start()
    assert 8000 < len(text.encode()) <= 9000
    wanted = [
        "第0步",
        "第49步",
        "assert -1 == 5",
        "任务0",
        "文件49-4",
        "more left out",
        "/sessions/",
    ]
    assert lacking(text, wanted) == []


def test_a_long_messy_session_reads_well(engine, agent):
    first = agent()
    long_session.play(first)
    first.end()
    text = agent("codex").start()
    said = [long_session.GOAL, long_session.CHANGE_OF_MIND, long_session.LAST_PROMPT]
    assert sorted(said, key=text.index) == [said[2], *said[:2]]
    failing, _, rest = text.partition("## Commands that still fail")[2].partition("\n## ")
    assert lacking(failing, ["assert 7680 <= 3600", "F401", "does not clear this one"]) == []
    assert not any(noise in failing for noise in ("grep", "redis-servr", "mypy", "6379"))
    assert lacking(rest, ["Remove redis", 'Name "Delivery" is not defined', "backoff.py"]) == []
    assert "The cache is broken" not in text
    assert "Done." not in text

    engine.recording.catch_up()
    session = engine.recording.session(first.key)
    page = engine.wiki.read(session.project, session.page)
    assert session.observations > 330
    assert page.title == "Add retries to the payment webhook sender"
    assert sorted(said, key=page.body.rindex) == said
    assert "module_" not in page.body
    assert page.body.count("E       AssertionError: merchant got 2") == 1


def test_ignored_files_stay_out_of_the_list_of_uncommitted_ones(agent, repo):
    (repo / ".ai-memory.toml").write_text('[capture]\nignore_paths = ["client-*"]\n')
    (repo / "client-list.csv").touch()
    (repo / "scratch.txt").touch()
    agent().work().end()
    text = agent().start()
    assert "scratch.txt" in text
    assert "client-list" not in text


def test_the_repository_is_not_littered(engine, agent, repo):
    def files():
        return {path: path.stat().st_mtime_ns for path in repo.rglob("*") if path.name != "calc.py"}

    before = files()
    agent().work().end()
    agent("codex").ask()
    engine.recording.catch_up()
    assert files() == before


def test_a_question_that_was_cut_short_or_is_still_open_hides_nothing(agent):
    agent().work().end()
    hasty = agent()
    hasty.start()
    hasty.prompt("Is foo installed?")
    hasty.run("python -c 'import foo'", "ModuleNotFoundError: No module named 'foo'", 1)
    hasty.end()
    lingering = agent()
    assert lacking(lingering.start()) == []
    lingering.prompt("What time is it?")
    lingering.reply("Noon.")
    assert lacking(agent("codex").start(), [GOAL, "has not taken it up"]) == []


@pytest.mark.parametrize(
    ("command", "reported_cwd"), [("cd web", "web"), ("cd web", ""), ("cd {}/web", "")]
)
def test_a_failure_in_a_subfolder_is_cleared_by_a_pass_there(
    engine, agent, repo, command, reported_cwd
):
    (repo / "web").mkdir()
    first = agent()
    first.start()
    first.cwd = repo / reported_cwd
    first.run(f"{command.format(repo)} && pytest -q", PYTEST_FAILURE, 1)
    first.cwd = repo
    first.run("pytest -q", "1 passed in 0.1s")
    assert engine.recording.work(engine.recording.session(first.key)).failures.open
    first.cwd = repo / "web"
    first.run("pytest -q", "1 passed in 0.1s")
    assert not engine.recording.work(engine.recording.session(first.key)).failures.open


def test_a_failure_whose_details_are_withheld_still_counts(agent, repo):
    (repo / ".ai-memory.toml").write_text('[capture]\nignore_paths = ["**/.env"]\n')
    first = agent()
    first.prompt(GOAL)
    first.run("pytest $TARGET", PYTEST_FAILURE, 1)
    first.reply()
    first.end()
    assert lacking(agent().start(), ["Unfinished work", "capture policy withheld"]) == []
