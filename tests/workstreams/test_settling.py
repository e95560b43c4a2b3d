"""What the server does when a run is over, with hooks that saw all, some or none of it."""

import time

import pytest

from ai_memory.transcripts.finding import find_transcripts
from ai_memory.workstreams.settling import settle
from ai_memory.workstreams.store import Run, Workstreams
from ai_memory_hooks.capture.choices import CaptureChoices
from tests.support.agents import PYTEST_FAILURE, Player
from tests.support.transcripts import ClaudeTranscript


class Running:
    def __init__(self, sandbox, engine):
        self.engine, self.repo, self.store = engine, sandbox.repo(), Workstreams(sandbox.folder)
        self.id = self.store.open(str(self.repo), "default", may_exist=True, may_create=True).id
        self.hooks = Player(engine, self.repo, session_id="own")
        self.transcript = ClaudeTranscript(sandbox.home, self.repo, "own")

    def start(self, **fields):
        self.run = Run("claude-code", str(self.repo), time.time(), **fields)
        with self.store.changing(self.id) as workstream:
            workstream.runs.append(self.run)

    def both(self, step, *arguments):
        """Claude Code writes its transcript after the hook has run."""
        for side in (self.hooks, self.transcript):
            getattr(side, step)(*arguments)

    def settle(self):
        found = find_transcripts(str(self.repo)).transcripts
        folder, recording = self.engine.folder, self.engine.recording
        settle(folder, recording, self.id, self.run.started_at, found, was_purged=lambda _: False)
        own = (s for s in recording.sessions() if s.session_id == "own")
        return next((recording.work(session) for session in own), None)


@pytest.fixture
def running(sandbox, engine):
    return Running(sandbox, engine)


def test_the_end_that_hooks_missed_is_filled_in_and_handed_off(engine, running):
    running.start(resumed="own")
    running.both("prompt", "Fix the sum")
    running.transcript.tool("Edit", file_path="missed.py").run("make", "Error: early", 2)
    running.both("run", "make")
    running.transcript.run("pytest -q", PYTEST_FAILURE, 1).reply("It still fails.")
    work = running.settle()
    assert (work.prompts, work.reply) == (["Fix the sum"], "It still fails.")
    assert list(work.files) == ["missed.py"]
    assert [failure.command.command for failure in work.failures.open] == ["pytest -q"]
    [handoff] = engine.recording.handoffs.find()
    assert "assert -1 == 5" in engine.recording.handoffs.detail(handoff.id)["text"]


def test_nothing_is_added_when_hooks_saw_it_all(engine, running):
    running.start(resumed="own")
    running.hooks.start()
    for step in (("prompt", "Go"), ("run", "make"), ("run", "make"), ("reply", "Done.")):
        running.both(*step)
    running.settle()
    [session] = engine.recording.sessions()
    assert (session.observations, session.is_live) == (6, False)


def test_a_session_that_no_hook_saw_is_found_and_linked(running):
    running.start()
    running.transcript.prompt("Fix the sum").reply()
    assert running.settle().prompts == ["Fix the sum"]
    workstream = running.store.get(running.id)
    assert (workstream.links["claude-code"].session_id, workstream.runs) == ("own", [])


def test_another_agent_in_the_same_folder_is_left_alone(sandbox, engine, running):
    running.start()
    Player(engine, running.repo, session_id="beside").work()
    ClaudeTranscript(sandbox.home, running.repo, "beside").prompt("Theirs")
    running.settle()
    assert [session.is_live for session in engine.recording.sessions()] == [True]
    assert running.store.get(running.id).links == {}


def test_a_session_that_the_user_resumed_themselves_joins(running):
    running.hooks.ask()
    running.start()
    running.hooks.ask("And merge?")
    running.settle()
    assert running.store.get(running.id).adopted == [running.hooks.key]


def test_what_was_said_during_a_pause_stays_out(sandbox, running):
    running.start(resumed="own")
    running.both("prompt", "Public")
    time.sleep(0.02)  # File times are coarser than the clock.
    CaptureChoices(str(sandbox.folder.root)).pause()
    running.both("prompt", "Private")
    CaptureChoices(str(sandbox.folder.root)).resume()
    assert running.settle().prompts == ["Public"]
