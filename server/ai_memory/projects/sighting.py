"""What can be seen of a folder now, by which to know it again. Nothing is written into it."""

import contextlib
import hashlib
import os
import re
from functools import cached_property
from itertools import islice
from pathlib import Path

from ai_memory.projects.git_remote import GitRemotes, read_remotes
from ai_memory_hooks.capture.folder_id import birth_ns, folder_id

_MOST_FILES_LOOKED_AT = 200
_MOST_FILE_MARKS = 3
_REFLOG_TIME = re.compile(rb"> (\d{1,12}) [+-]\d{4}")


class Sighting:
    """An id survives a move on one disk. A *mark* survives a copy too, so any move.

    A mark stands for something that was written in the folder: a file with its exact time, or a
    line of git's reflog.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.exists = os.path.isdir(path)
        self._git_folder = Path(path, ".git")
        self._has_git_folder = os.path.isdir(self._git_folder)
        self.is_git = os.path.exists(self._git_folder)

    @cached_property
    def folder_id(self) -> str:
        return folder_id(self.path)

    @cached_property
    def git_id(self) -> str:
        return folder_id(str(self._git_folder)) if self._has_git_folder else ""

    @cached_property
    def born_at(self) -> float | None:
        born = birth_ns(str(self._git_folder) if self._has_git_folder else self.path)
        return born / 1e9 if born else None

    @cached_property
    def remotes(self) -> GitRemotes | None:
        """None if they cannot be told."""
        try:
            return read_remotes(self.path) if self.exists else None
        except OSError:
            return None

    @property
    def marks(self) -> set[str]:
        return {*self._file_marks, *self._reflog_marks}

    @property
    def own_marks(self) -> list[str]:
        """A few that were made here. Older ones came with a copy, so its siblings have them too."""
        if self.born_at is None:
            # Git never rewrites the one file that is a mark. Other files are edited at any time.
            return list(self._file_marks) if self._has_git_folder else []
        files = [mark for mark, at in self._file_marks.items() if at >= self.born_at]
        lines = [mark for mark, at in self._reflog_marks.items() if at > self.born_at]
        return files[:_MOST_FILE_MARKS] + lines[:1]

    @property
    def ancestry(self) -> str:
        """The same for all copies of a repository."""
        return next(iter(self._reflog_marks), "")

    def is_mostly_older_than(self, time: float) -> bool:
        """Whether most of what it holds was made by then. `rm -r *` spares hidden files."""
        try:
            with os.scandir(self.path) as entries:
                first = islice(entries, _MOST_FILES_LOOKED_AT)
                births = [birth_ns(each.path) for each in first if not each.name.startswith(".")]
        except OSError:
            return False
        older = [born for born in births if born and born / 1e9 < time]
        return len(older) > len(births) / 2

    @cached_property
    def _file_marks(self) -> dict[str, float]:
        """With the time of each, oldest first."""
        marks = {}
        with contextlib.suppress(OSError):
            for file in self._marking_files():
                status = file.stat()
                # To the microsecond, since some disks keep no more.
                text = f"{file.name} {status.st_size} {status.st_mtime_ns // 1000}"
                marks[_digest(os.fsencode(text))] = status.st_mtime_ns / 1e9
        return dict(sorted(marks.items(), key=lambda item: item[1]))

    def _marking_files(self) -> list[Path]:
        if self._has_git_folder:
            return [self._git_folder / "description"]  # `git init` and `git clone` write it.
        if self.is_git:
            return []
        with os.scandir(self.path) as entries:
            first = islice(entries, _MOST_FILES_LOOKED_AT)
            return [Path(entry) for entry in first if entry.is_file(follow_symlinks=False)]

    @cached_property
    def _reflog_marks(self) -> dict[str, float]:
        try:
            lines = (self._git_folder / "logs" / "HEAD").read_bytes().splitlines()
        except OSError:
            return {}
        return {_digest(line): int(at[1]) for line in lines if (at := _REFLOG_TIME.search(line))}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
