"""How far each live session's transcript and reflog have been read.

Losing a bookmark costs only the words between two events, so none is flushed to disk.
"""

import contextlib
from pathlib import Path

from pydantic import BaseModel

from ai_memory_hooks import small_files


class Bookmark(BaseModel):
    at: float  # When the files had these sizes.
    cwd: str
    transcript: str = ""
    transcript_size: int = 0
    reflog_sizes: dict[str, int] = {}  # By worktree.
    # Whether all of the session so far was recorded, so that a summary of it may be kept.
    is_unbroken: bool = False


class Bookmarks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsaved: dict[str, Bookmark] = {}

    def get(self, key: str) -> Bookmark | None:
        if key in self._unsaved:
            return self._unsaved[key]
        try:
            return Bookmark.model_validate_json((self._folder / key).read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, key: str, bookmark: Bookmark) -> None:
        self._unsaved[key] = bookmark

    def save(self) -> None:
        """Only once the journal is on disk. An older bookmark has lines read twice, harmlessly."""
        for key, bookmark in self._unsaved.items():
            with contextlib.suppress(OSError):
                small_files.write(str(self._folder / key), bookmark.model_dump_json())
        self._unsaved.clear()

    def remove(self, key: str) -> None:
        self._unsaved.pop(key, None)
        (self._folder / key).unlink(missing_ok=True)
