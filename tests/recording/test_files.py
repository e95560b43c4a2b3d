"""Git is the truth about what changed, what was reverted or committed, and where."""

import time

import pytest

from tests.support.agents import PYTEST_FAILURE, section
from tests.support.sandbox import wait_for

GOAL = "Tidy the calculator"
PASSED = "1 passed in 0.1s"


def reasons(engine):
    return engine.recording.handoffs.find(every_state=True)[0].unfinished


def let_the_clock_tick():
    """A file's time is coarser than an event's."""
    time.sleep(0.05)


@pytest.fixture
def claude(started):
    player = started()
    player.prompt(GOAL)
    return player


@pytest.mark.parametrize(
    "command",
    [
        "git apply fix.patch",
        "perl -pi -e 's/a/b/' *.py",
        "ruff format",
        "go test ./... -update",
        "python3 - <<'E'\nx\nE",
    ],
)
def test_what_a_program_writes_is_the_sessions_change(engine, repo, started, handed_on, command):
    (repo / "users-own.txt").write_text("From before.")
    let_the_clock_tick()
    claude = started()
    claude.prompt(GOAL)
    (repo / "calc.py").write_text("changed")
    claude.run(command)
    let_the_clock_tick()
    (repo / "users-later.txt").write_text("From after.")
    claude.reply()
    assert "- Changed: `calc.py`\n" in handed_on(claude)
    assert reasons(engine) == ("uncommitted-edits",)


def test_what_a_program_deletes_is_too(repo, claude, handed_on):
    (repo / "calc.py").unlink()
    claude.run("./scripts/prune.sh")
    claude.reply()
    assert "- Changed: `calc.py`\n" in handed_on(claude)


def test_a_neighbours_edit_is_not(engine, started, claude):
    started("codex").edit("theirs.py")
    claude.run("./scripts/slow.sh")
    claude.reply()
    claude.end()
    assert reasons(engine) == ()


def test_a_reverted_edit_was_tried_and_is_no_fix(sandbox, engine, repo, claude, git, handed_on):
    (repo / "setup.cfg").write_text("[tool]\n")
    sandbox.git(repo, "add", "-A")
    sandbox.git(repo, "commit", "-qm", "Configure")
    claude.run("pytest -q", PYTEST_FAILURE, 1)
    claude.edit("setup.cfg")
    git(claude, "restore", "setup.cfg")
    claude.edit("calc.py")
    claude.run("pytest -q", PASSED)
    claude.reply()
    told = handed_on(claude)
    assert "- Changed: `calc.py`\n- Tried and reverted: `setup.cfg`\n" in told
    assert "setup.cfg" not in section(told, "Failed, then passed")
    lessons = wait_for(lambda: list(engine.folder.wiki.glob("*/*/lessons/*.md")))
    assert not any("setup.cfg" in lesson.read_text() for lesson in lessons)


@pytest.mark.parametrize("fate", ["ignored", "stashed", "committed by the user", "amended"])
def test_a_clean_file_is_not_always_a_reverted_one(sandbox, repo, claude, git, handed_on, fate):
    (repo / ".git/info/exclude").write_text("local.py\n")
    claude.edit("local.py" if fate == "ignored" else "calc.py")
    if fate == "stashed":
        git(claude, "stash", "-q")
    elif fate == "amended":
        git(claude, "commit", "-qa", "--amend", "--no-edit")
    elif fate != "ignored":
        sandbox.git(repo, "commit", "-qam", "Mine")
    assert "reverted" not in handed_on(claude)


def test_what_another_committed_before_a_resume_was_not_reverted(
    claude, started, commit, handed_on
):
    claude.edit("calc.py")
    claude.end()
    codex = started("codex")
    codex.prompt("continue")
    codex.edit("calc.py")
    commit(codex, "Tidy up")
    codex.end()
    claude.start("resume")
    claude.turn("Add a CSV export", "export.py")
    assert "reverted" not in handed_on(claude)


def test_stashed_work_is_unfinished_and_says_where_it_is(claude, git, handed_on):
    claude.edit("calc.py")
    git(claude, "stash", "-q")
    claude.reply()
    told = handed_on(claude)
    assert "Unfinished" in told and "- Changed:" not in told
    assert "now in `git stash`: `calc.py`" in told


def test_work_that_is_back_from_the_stash_is_changed_again(claude, git, handed_on):
    claude.edit("calc.py")
    git(claude, "stash", "-q")
    claude.reply()
    git(claude, "stash", "apply", "-q")
    told = handed_on(claude)
    assert "- Changed: `calc.py`" in told and "now in" not in told


@pytest.mark.parametrize(("mode", "is_changed"), [("--hard", False), ("--soft", True)])
def test_a_commit_that_was_reset_is_undone(claude, git, commit, handed_on, mode, is_changed):
    claude.edit("calc.py")
    commit(claude, "Try a cache")
    git(claude, "reset", "-q", mode, "HEAD~1")
    claude.reply()
    told = handed_on(claude)
    assert "Undone by a reset" in told and "Try a cache" in told
    assert "Committed" not in told
    assert ("Changed: `calc.py`" in told) == is_changed


def test_a_commit_that_a_branch_keeps_is_not_undone(claude, git, commit, handed_on):
    claude.edit("calc.py")
    commit(claude, "Try a cache")
    git(claude, "branch", "cache")
    git(claude, "reset", "-q", "--hard", "HEAD~1")
    claude.reply()
    told = handed_on(claude)
    assert "Committed" in told and "Undone" not in told


def test_an_amended_commit_is_told_once(claude, git, commit, handed_on):
    claude.edit("calc.py")
    commit(claude, "Tidy pu")
    git(claude, "commit", "-q", "--amend", "-m", "Tidy up")
    claude.reply()
    told = handed_on(claude)
    assert "Tidy up" in told and "Tidy pu" not in told


def test_a_new_file_is_uncommitted_whatever_git_is_set_to_show(sandbox, engine, repo, claude):
    sandbox.git(repo, "config", "status.showUntrackedFiles", "no")
    claude.edit("new/module.py")
    claude.reply()
    claude.end()
    assert reasons(engine) == ("uncommitted-edits",)


def test_a_commit_of_other_files_is_not_the_sessions(sandbox, repo, claude, handed_on):
    claude.edit("calc.py")
    (repo / "other.txt").touch()
    sandbox.git(repo, "add", "other.txt")
    sandbox.git(repo, "commit", "-qm", "The user's own")
    claude.reply()
    told = handed_on(claude)
    assert "Unfinished" in told and "user's own" not in told


def test_without_a_reflog_a_commit_is_known_by_its_output(sandbox, repo, claude, git, handed_on):
    sandbox.git(repo, "config", "core.logAllRefUpdates", "false")
    (repo / ".git/logs/HEAD").unlink()
    claude.edit("calc.py")
    git(claude, "commit", "-am", "Tidy up")
    claude.reply()
    head = sandbox.git(repo, "rev-parse", "--short", "HEAD").strip()
    assert f"Committed {head} Tidy up" in handed_on(claude)


@pytest.fixture
def worktree(sandbox, repo):
    def add(folder):
        sandbox.git(repo, "worktree", "add", "-qb", "feature", folder)
        return folder

    return add


@pytest.mark.parametrize("is_entered", [True, False], ids=["entered", "edited from outside"])
@pytest.mark.parametrize("place", [".claude/worktrees/feature", "../feature"])
def test_work_in_another_worktree_is_handed_on_there(
    engine, repo, claude, agent, worktree, place, is_entered
):
    there = worktree((repo / place).resolve())
    if is_entered:
        claude.cwd = there
    claude.edit(there / "calc.py")
    claude.run(f"cd {there} && pytest -q", PYTEST_FAILURE, 1)
    claude.reply()
    claude.end()
    assert f"its work is in {there}" in agent().ask()
    codex = agent("codex", cwd=there)
    told = codex.start()
    for part in (
        "Unfinished",
        GOAL,
        "- Changed: `calc.py`\n",
        "Branch `feature`",
        "- `pytest -q` (",
    ):
        assert part in told
    codex.prompt("Go on")
    codex.run("pytest -q", PASSED)
    codex.reply()
    codex.end()
    told = agent(cwd=there).start()
    assert "- Changed: `calc.py`\n" in told and "still fail" not in told
    assert engine.recording.handoffs.find(every_state=True)[0].worktree == str(there)


@pytest.mark.parametrize(
    "command", ["git -C ../feature apply fix.patch", "perl -pi -e 's/a/b/' ../feature/calc.py"]
)
def test_what_a_program_writes_in_another_worktree_is_handed_on_there(
    repo, claude, worktree, handed_on, command
):
    there = worktree(repo.parent / "feature")
    (there / "calc.py").write_text("changed")
    claude.run(command)
    claude.reply()
    told = handed_on(claude, cwd=there)
    assert all(part in told for part in ("Unfinished", "- Changed: `calc.py`", "`feature`"))


@pytest.mark.parametrize("command", ["git -C ../feature status", "cp ../feature/calc.py /dev/null"])
def test_a_worktree_that_was_only_read_gets_nothing(repo, claude, worktree, handed_on, command):
    there = worktree(repo.parent / "feature")
    (there / "calc.py").write_text("changed by someone else")
    claude.run(command)
    claude.reply()
    assert "calc.py" not in handed_on(claude, cwd=there)


@pytest.mark.parametrize("next_in", ["multi", "multi/api", "multi/web"])
def test_work_below_a_folder_of_repositories_is_handed_on_in_each(
    sandbox, started, handed_on, next_in
):
    sandbox.repo("multi/api"), sandbox.repo("multi/web")
    claude = started(cwd=sandbox.root / "multi")
    claude.turn(GOAL, "web/page.py", "api/x.py")
    told = handed_on(claude, cwd=sandbox.root / next_in)
    assert all(part in told for part in ("Unfinished", GOAL, "`x.py`", "page.py", "Branch `main`"))


def test_a_repository_with_none_of_the_work_gets_nothing(sandbox, started, handed_on):
    sandbox.repo("multi/api"), sandbox.repo("multi/web")
    claude = started(cwd=sandbox.root / "multi")
    claude.turn(GOAL, "api/x.py")
    assert handed_on(claude, cwd=sandbox.root / "multi/web") == ""


def test_a_removed_worktrees_work_follows_its_branch(
    sandbox, repo, started, agent, worktree, commit
):
    there = worktree(sandbox.root / "feature")
    claude = started(cwd=there).work(GOAL)
    commit(claude, "Half of it")
    claude.plan(("The other half", "pending"))
    claude.end()
    sandbox.git(repo, "worktree", "remove", there)
    assert agent().ask() == ""
    sandbox.git(repo, "switch", "-q", "feature")
    told = agent("codex").start()
    for part in ("Unfinished", GOAL, "The other half", "`feature`"):
        assert part in told


def test_a_run_that_timed_out_into_the_background_is_no_pass(claude, handed_on):
    claude.run("make slow", "make: *** [slow] Error 1", 2)
    claude.edit("calc.py")
    claude.tool("Bash", {"stdout": "", "backgroundTaskId": "b1"}, command="make slow")
    assert "`make slow`" in section(handed_on(claude), "Commands that still fail")
