"""The journals that the index lacks: a few after a crash, and all once `index/` is deleted."""

import sys
from collections.abc import Iterable
from typing import NamedTuple

from ai_memory.projects.project import Project
from ai_memory.sessions.journal import Journal, JournalFile


class _Beginning(NamedTuple):
    at: float
    project: str
    worktree: str
    key: str


class UnreadJournals:
    def __init__(self, journal: Journal, files: Iterable[JournalFile], recent_since: float) -> None:
        """Only a journal that has changed since `recent_since` can hold an open handoff."""
        oldest_first = sorted(files, key=lambda file: file.changed_at)
        self._keys = dict.fromkeys(file.key for file in oldest_first)
        self._beginnings: list[_Beginning] = []
        self._places_asked: set[tuple[Project, str]] = set()
        for file in oldest_first:
            if file.changed_at >= recent_since and (header := journal.header(file.key)):
                project, worktree = sys.intern(str(header.project)), sys.intern(header.worktree)
                self._beginnings.append(_Beginning(header.at, project, worktree, file.key))

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def newest(self) -> str:
        return next(reversed(self._keys))

    def remove(self, key: str) -> None:
        self._keys.pop(key, None)
        if not self._keys:
            self._keys, self._beginnings = {}, []  # An emptied dict would keep its size.

    def around(self, project: Project, worktree: str) -> list[str]:
        """Those that may matter to a session there, the likeliest first. Only at the first call."""
        if not self._keys or (project, worktree) in self._places_asked:
            return []
        self._places_asked.add((project, worktree))
        name = str(project)
        near = [e for e in self._beginnings if e.worktree == worktree or e.project == name]
        near.sort(key=lambda each: (each.worktree == worktree, each.at), reverse=True)
        return [each.key for each in near]
