"""The journals that the index lacks: a few after a crash, and all once `index/` is deleted."""

from collections.abc import Iterable
from functools import cached_property

from pydantic import ValidationError
from pydantic_core import to_json

from ai_memory.projects.project import Project
from ai_memory.sessions.events import EVENT, Header
from ai_memory.sessions.journal import Journal, JournalFile


class UnreadJournals:
    def __init__(self, journal: Journal, files: Iterable[JournalFile], recent_since: float) -> None:
        """Only a journal that has changed since `recent_since` can hold an open handoff."""
        self._journal = journal
        oldest_first = sorted(files, key=lambda file: file.changed_at)
        self._keys = dict.fromkeys(file.key for file in oldest_first)
        self._recent = [file.key for file in oldest_first if file.changed_at >= recent_since]
        self._places_asked: set[tuple[Project, str]] = set()

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def newest(self) -> str:
        return next(reversed(self._keys))

    def remove(self, key: str) -> None:
        self._keys.pop(key, None)

    def around(self, project: Project, worktree: str) -> list[str]:
        """Those that may matter to a session there, the likeliest first. Only at the first call."""
        if not self._keys or (project, worktree) in self._places_asked:
            return []
        self._places_asked.add((project, worktree))
        # Looking for the text is much quicker than parsing each of thousands of lines.
        names = (to_json(worktree), to_json(project))
        ranks: dict[str, tuple[bool, float]] = {}
        for key, line in self._first_lines.items():
            if (names[0] in line or names[1] in line) and (header := _header(line)):
                ranks[key] = (header.worktree == worktree, header.at)
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    @cached_property
    def _first_lines(self) -> dict[str, bytes]:
        return {key: self._journal.first_line(key) for key in self._recent if key in self._keys}


def _header(line: bytes) -> Header | None:
    try:
        event = EVENT.validate_json(line)
    except ValidationError:
        return None
    return event if isinstance(event, Header) else None
