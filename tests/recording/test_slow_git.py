"""Git runs outside the lock, so a slow checkout holds up only itself."""

import subprocess
import threading

import pytest

from ai_memory.recording.git import questions
from ai_memory.sessions import events, git_status
from ai_memory.sessions.events import Change
from ai_memory_hooks.errors import UnavailableError
from tests.support.agents import PYTEST_FAILURE
from tests.support.sandbox import wait_for


class Gate:
    """Keeps `git status` in one checkout from answering, until it is opened."""

    def __init__(self, folder):
        self._folder, self._read_status = str(folder), git_status.read_status
        self.reached, self.opened = threading.Event(), threading.Event()

    def read_status(self, policy):
        if policy.folder == self._folder:
            self.reached.set()
            assert self.opened.wait(120), "something waited for the slow checkout"
        return self._read_status(policy)


@pytest.fixture
def gate(engine, repo, monkeypatch):
    gate = Gate(repo)
    monkeypatch.setattr(git_status, "read_status", gate.read_status)
    yield gate
    gate.opened.set()


def stop_after_an_edit(player):
    player.prompt("Mend the adder")
    player.edit("calc.py")
    player.end()
    return player


def test_another_repository_is_served_meanwhile(sandbox, engine, api, agent, gate):
    quick = sandbox.repo("quick")
    agent(cwd=quick).work("Count the stock").end()
    slow = [stop_after_an_edit(agent()) for _ in range(4)]
    assert gate.reached.wait(30)

    assert "Count the stock" in agent("codex", cwd=quick).start()
    assert api.get("/api/search", params={"cwd": str(quick), "q": "stock"}).json()["hits"]
    assert not any(map(engine.recording.handoffs.left_by, map(session_of(engine), slow)))

    gate.opened.set()
    assert len(engine.recording.handoffs.find(session_of(engine)(slow[0]).project)) == 4


def session_of(engine):
    return lambda player: engine.recording.find(player.key)


def test_its_own_greeting_does_without_git_when_time_is_up(engine, agent, gate):
    stop_after_an_edit(agent())
    taker = agent("codex")
    taker.prompt("Go on")
    greeting = engine.greeter.greet(taker.key, seconds=0.1)
    assert not gate.opened.is_set()
    assert "Mend the adder" in greeting.text
    assert engine.recording.handoffs.get(greeting.claimed).owner_session == taker.key


def test_later_events_wait_in_the_spool_and_follow_the_reading(sandbox, engine, agent, gate):
    player = agent()
    player.turn("Mend the adder", "calc.py")
    assert gate.reached.wait(30)
    player.prompt("Now the docs")
    engine.recording.live()
    assert len(list(sandbox.folder.spool.iterdir())) == 1

    gate.opened.set()
    history = engine.recording.history(engine.recording.find(player.key))
    told = [type(event) for event in history if not isinstance(event, events.PageChosen)]
    assert told[-3:] == [events.Reply, events.GitState, events.Prompt]
    wait_for(lambda: not list(sandbox.folder.spool.iterdir()))


def test_a_commit_during_a_reading_does_not_overtake_its_edits(
    engine, agent, commit, gate, handed_on
):
    player = agent()
    player.start()
    player.turn("Mend the adder", "calc.py")
    assert gate.reached.wait(30)
    player.turn("Mend the divider too", "calc.py")
    commit(player, "Mend the arithmetic")
    engine.recording.live()

    gate.opened.set()
    told = handed_on(player)
    kinds = [type(each) for each in engine.recording.history(engine.recording.find(player.key))]
    assert events.Edit not in kinds[kinds.index(events.Committed) :]
    assert "reverted" not in told


def test_an_end_that_waited_behind_the_reading_is_seen_when_time_is_up(engine, agent, gate):
    first = agent()
    first.turn("Mend the adder", "calc.py")
    assert gate.reached.wait(30)
    first.end()
    taker = agent("codex")
    taker.prompt("Go on")
    greeting = engine.greeter.greet(taker.key, seconds=0.1)
    assert greeting.claimed and "still its own" not in greeting.text


def test_a_checkout_that_cannot_be_read_costs_only_its_reading(agent, monkeypatch):
    def refused(*arguments):
        raise PermissionError

    for name in ("reverted_of", "read_status"):
        monkeypatch.setattr(git_status, name, refused)
        stop_after_an_edit(agent())
        assert "Unfinished work" in agent("codex").start()


@pytest.fixture
def slow_commits(monkeypatch):
    opened, read_commits = threading.Event(), questions.read_commits

    def once_opened(*arguments):
        assert opened.wait(120)
        return read_commits(*arguments)

    monkeypatch.setattr(questions, "read_commits", once_opened)
    yield opened
    opened.set()


def test_a_start_behind_a_backlog_is_told_to_ask_again(engine, agent, commit, slow_commits):
    first = agent().work()
    commit(first, "Mend the adder")
    first.end()
    taker = agent("codex")
    taker.prompt("Go on")
    with pytest.raises(UnavailableError):
        engine.greeter.greet(taker.key, seconds=0.1)
    slow_commits.set()
    assert engine.greeter.greet(taker.key).claimed


def test_an_owner_whose_records_wait_is_not_silent(sandbox, engine, agent, clock, slow_commits):
    agent().work().end()
    owner = agent("codex")
    owner.start()
    owner.prompt("Write the guide")
    engine.recording.live()
    with engine.recording.unchanging():  # As while no server runs.
        sandbox.git(owner.cwd, "commit", "--allow-empty", "-qm", "Begin the guide")
        for _ in range(2):
            owner.tool("Read", file_path="guide.md")
            clock.skip(minutes=20)
    engine.recording.live()
    slow_commits.set()
    assert [h.state for h in engine.recording.handoffs.find(every_state=True)] == ["claimed"]


def test_no_checkout_is_read_under_the_lock(engine, agent, commit, monkeypatch):
    run, under_the_lock, outside = subprocess.run, set(), set()

    def noting(command, **options):
        if "--no-optional-locks" in command:
            is_held = engine.recording._lock._holder == threading.get_ident()
            (under_the_lock if is_held else outside).add(command[command.index("-C") + 2])
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", noting)
    first = agent().work()
    first.run("pytest -q", "1 passed")
    commit(first, "Mend the adder")
    first.run("pytest -q", PYTEST_FAILURE, 1)
    agent("codex").start()
    first.end()
    (handoff,) = engine.recording.handoffs.find()
    engine.recording.handoffs.detail(handoff.id)
    engine.recording.handoffs.change(handoff.id, Change.CLAIM)
    assert "Unfinished" in agent("gemini-cli").start()

    assert outside >= {"status", "show"}
    # A new checkout's remotes come from its config file, whatever the size of the checkout.
    assert under_the_lock <= {"config"}
