"""What each page's cited files were like when it was written, in `upkeep/sightings/`.

It is no cache: of a file that was never committed, nothing else tells that it was there.
It holds only marks and hashes, so a purge finds no text in it.
"""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ai_memory.projects.project import Project
from ai_memory.upkeep.opaque_ids import page_mark
from ai_memory_hooks import small_files


@dataclass(frozen=True)
class Seen:
    sample: str  # In hexadecimal.
    branch: str = ""  # The mark of the branch that was checked out.


# By a file's mark. None for a file that the checkout did not have.
SeenFiles = dict[str, Seen | None]
# By the mark of each text that the page has had, the latest last.
SeenByText = dict[str, SeenFiles]
_SHAPE = TypeAdapter(SeenByText)


class SightingStore:
    """One small file for each page that cites any."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, project: Project, path: str) -> SeenByText:
        """If the file is damaged, the checkout is looked at again."""
        with contextlib.suppress(OSError, ValidationError):
            return _SHAPE.validate_json(Path(self._file(project, path)).read_bytes())
        return {}

    def write(self, project: Project, path: str, seen: SeenByText) -> None:
        small_files.write(self._file(project, path), _SHAPE.dump_json(seen).decode())

    def remove(self, project: Project, path: str) -> None:
        small_files.remove(self._file(project, path))

    def _file(self, project: Project, path: str) -> str:
        return str(self._folder / page_mark(project, path))
