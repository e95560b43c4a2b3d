"""Follows each file that a session changed until git shows it committed or reverted."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from ai_memory.sessions.commands.invocation import may_write
from ai_memory.sessions.events import Committed, GitState, HeadMoved
from ai_memory.sessions.paths import OWN_CHECKOUT, checkout_of, is_listed, lists
from ai_memory.sessions.turns import Turn

_SPANS_KEPT = 500
_COMMANDS_KEPT = 2_000


@dataclass
class PendingEdit:
    """A file's edits since it was last committed."""

    at: float  # Of the first.
    turns: set[Turn] = field(default_factory=set)
    # If HEAD has moved in a way that we did not follow, a clean file may well be committed.
    has_head_moved: bool = False


class Changes:
    def __init__(self) -> None:
        self.files: dict[str, None] = {}  # In order of their first edit.
        self.pending: dict[str, PendingEdit] = {}  # In order of their last edit.
        self.reverted: dict[str, None] = {}
        self.stashed: dict[str, None] = {}
        self.other_checkouts: dict[str, None] = {}  # In order of their last use.
        self.readings: dict[str, GitState] = {}  # By checkout.
        self.branches: dict[str, str] = {}
        self._unparsed_commands: deque[tuple[str, float, float]] = deque(maxlen=_COMMANDS_KEPT)
        self._writing_spans: deque[tuple[float, float]] = deque(maxlen=_SPANS_KEPT)
        self._last_edited_in = OWN_CHECKOUT
        self._last_turn_of: dict[str, Turn] = {}

    @property
    def main_checkout(self) -> str:
        """Where the work is."""
        if self.pending:
            return self.checkout_of(next(reversed(self.pending))) or OWN_CHECKOUT
        return self._last_edited_in

    @property
    def checkouts_with_work(self) -> list[str]:
        holders = (self.checkout_of(file) or OWN_CHECKOUT for file in self.pending)
        return list(dict.fromkeys([self.main_checkout, *holders]))

    @property
    def writing_spans(self) -> list[tuple[float, float]]:
        """From when to when each command ran that could have written files.

        Commands are parsed only now, since nobody asks this of most past or remote sessions.
        """
        while self._unparsed_commands:
            command, start, end = self._unparsed_commands.popleft()
            if may_write(command):
                self._writing_spans.append((start, end))
        return list(self._writing_spans)

    def note_command(self, command: str, start: float, end: float) -> None:
        self._unparsed_commands.append((command, start, end))

    def checkout_of(self, path: str) -> str | None:
        return checkout_of(path, self.other_checkouts)

    def uncommitted(self, git_now: GitState | None = None) -> list[str]:
        """By the journal, and in its checkout by a newer reading of git, if given."""
        if not git_now:
            return list(self.pending)
        listed = set(git_now.uncommitted)
        return [
            file
            for file in self.pending
            if self.checkout_of(file) != git_now.checkout or is_listed(file, listed)
        ]

    def note_checkouts(self, checkouts: Iterable[str]) -> None:
        for checkout in checkouts:
            self.other_checkouts.pop(checkout, None)
            self.other_checkouts[checkout] = None

    def note_edits(self, paths: Iterable[str], turn: Turn, at: float) -> None:
        for path in paths:
            self.files[path] = None
            if (checkout := self.checkout_of(path)) is None:
                continue  # A scratch file, or the agent's own notes.
            self._last_edited_in = checkout
            self.pending[path] = self.pending.pop(path, PendingEdit(at))
            self.pending[path].turns.add(turn)
            self.reverted.pop(path, None)
            self.stashed.pop(path, None)
            self._last_turn_of[path] = turn
            turn.files.pop(path, None)
            turn.files[path] = None

    def note_commit(self, commit: Committed) -> None:
        """The next reading of git brings back any file that was only partly committed."""
        for file in list(self.pending):
            if not commit.files or any(lists(file, name) for name in commit.files):
                del self.pending[file]

    def note_head_moved(self, moved: HeadMoved) -> None:
        is_first_sight = moved.branch and moved.checkout not in self.branches
        if moved.branch:
            self.branches[moved.checkout] = moved.branch
        if not is_first_sight:
            self.lose_track_of_head()

    def lose_track_of_head(self) -> None:
        for edit in self.pending.values():
            edit.has_head_moved = True

    def note_reading(self, git: GitState, turn: Turn) -> None:
        self.readings[git.checkout] = git
        self.branches[git.checkout] = git.branch
        self.note_edits(git.written, turn, git.at)
        listed = set(git.uncommitted)
        for file, last_turn in self._last_turn_of.items():
            if self.checkout_of(file) != git.checkout:
                continue
            if file not in git.stashed:
                self.stashed.pop(file, None)
            elif file in self.pending:
                self.stashed[file] = None
            if is_listed(file, listed):
                self.pending.setdefault(file, PendingEdit(git.at, {last_turn}))
                self.reverted.pop(file, None)
            elif self.pending.pop(file, None) and file in git.reverted:
                self.reverted[file] = None
