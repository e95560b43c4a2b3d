"""Reads from a journal when each task ran, which files it edited, and what was committed next."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ai_memory.history.staging import may_hold, staged_by
from ai_memory.sessions import events
from ai_memory.sessions.events import Committed, Event
from ai_memory.sessions.paths import in_full, is_listed
from ai_memory.sessions.session import Session
from ai_memory.sessions.tasks import Task
from ai_memory.sessions.turns import Turn
from ai_memory.sessions.work import Work

_MOST_COMMITS_AN_EDIT = 5


@dataclass(eq=False)
class FileEdit:
    """All that one turn did to one file, up to a commit."""

    path: str  # As the journal spells it.
    turn: Turn
    at: float  # Of the last edit.
    words_before: str  # What the agent said last before the first.
    # One that lists the file, or the next few that came with no list of files.
    commits: list[Committed] = field(default_factory=list)
    uncommitted_at: str = ""  # HEAD, when git last showed the edit as uncommitted.
    is_reverted: bool = False
    is_by_command: bool = False  # In part at least, and not only by the agent's edit tool.


class SessionEdits:
    def __init__(self, history: Sequence[Event]) -> None:
        self.edits: defaultdict[str, list[FileEdit]] = defaultdict(list)  # By path, oldest first.
        self.turn_began_at: dict[Turn, float] = {}
        self.page_numbers: dict[Turn, int] = {}  # Where each begins.
        self.turn_ended_at: dict[Turn, float] = {}
        self._work = Work()
        self._uncommitted: dict[str, list[FileEdit]] = {}
        self._staged: list[str] = []
        self._page_number = 0
        page_starts = {each.first_event for each in history if isinstance(each, events.PageChosen)}
        for event in history:
            if event.id in page_starts:
                self._page_number += 1
            self._work.apply(event)
            if self._work.turns:
                self._note(event, self._work.turns[-1])
        self.tasks = self._work.tasks
        self._task_of = {turn: task for task in self.tasks for turn in task.turns}

    def task_of(self, turn: Turn) -> Task:
        # A prompt that was stopped and typed again is in no task.
        return self._task_of.setdefault(turn, Task([turn]))

    def span_of(self, turn: Turn) -> tuple[float, float]:
        """From its prompt to the next one."""
        start = self.turn_began_at.get(turn, 0)
        return start, min(
            (at for at in self.turn_began_at.values() if at > start), default=math.inf
        )

    def page_of(self, turn: Turn, session: Session) -> str | None:
        """A long session has several."""
        pages = session.pages
        return pages[min(self.page_numbers.get(turn, 0), len(pages) - 1)] if pages else None

    def files_of(self, task: Task) -> list[str]:
        """Those in a checkout, without what was reverted. In the order of their first edit."""
        changes = self._work.changes
        files: dict[str, None] = {}
        for turn in task.turns:
            if not turn.from_agent:
                files |= turn.files
        kept = (file for file in files if file not in changes.reverted)
        return [file for file in kept if changes.checkout_of(file) is not None]

    def _note(self, event: Event, turn: Turn) -> None:
        is_between_turns = isinstance(event, events.Started | events.Ended)
        if isinstance(event, events.Observation) and not is_between_turns:
            self.turn_ended_at[turn] = max(event.at, self.turn_ended_at.get(turn, 0))
            self.turn_began_at.setdefault(turn, event.at)
            self.page_numbers.setdefault(turn, self._page_number)
        match event:
            case events.Edit():
                self._note_edits(event.paths, turn, event.at)
            case events.Command():
                self._note_edits(event.paths, turn, event.at, is_by_command=True)
                self._staged += staged_by(event)
            case events.GitState():
                self._note_reading(event, turn)
            case events.Committed():
                self._note_commit(event)

    def _note_edits(
        self, paths: Iterable[str], turn: Turn, at: float, *, is_by_command: bool = False
    ) -> None:
        for path in paths:
            waiting = self._uncommitted.setdefault(path, [])
            if not waiting or waiting[-1].turn is not turn or waiting[-1].commits:
                waiting.append(FileEdit(path, turn, at, turn.last_words))
                self.edits[path].append(waiting[-1])
            waiting[-1].at = at
            waiting[-1].is_by_command |= is_by_command

    def _note_reading(self, reading: events.GitState, turn: Turn) -> None:
        ended_at = self.turn_ended_at.get(turn, reading.at)
        self._note_edits(reading.written, turn, ended_at, is_by_command=True)
        for path in reading.reverted:
            for edit in self._uncommitted.pop(path, []):
                edit.is_reverted = not edit.commits
        listed = set(reading.uncommitted)
        for path, waiting in self._uncommitted.items():
            if is_listed(path, listed):
                waiting[-1].uncommitted_at = waiting[-1].uncommitted_at or reading.head

    def _note_commit(self, commit: Committed) -> None:
        for path in list(self._uncommitted):
            if path in commit.files:
                for edit in self._uncommitted.pop(path):
                    edit.commits.append(commit)
            elif not commit.files and self._may_be_staged(path):
                for edit in self._uncommitted[path]:
                    if len(edit.commits) < _MOST_COMMITS_AN_EDIT:
                        edit.commits.append(commit)
        self._staged = []

    def _may_be_staged(self, path: str) -> bool:
        return may_hold(self._staged, path, in_full(path, self._work.worktree))
