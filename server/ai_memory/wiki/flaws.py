"""Files in the wiki that do not read as their author would expect, for `status` to name."""

import contextlib
import json
import threading
from pathlib import Path

from ai_memory.common.problem import Problem
from ai_memory.storage.files import write_atomically
from ai_memory.wiki.disk import WikiDisk, page_at
from ai_memory.wiki.page import MAX_PAGE_BYTES, Page
from ai_memory_hooks.errors import ForbiddenError

_MAX_LISTED = 20


class Flaws:
    """Remembers the suspects between runs, which saves reading every page at each start."""

    def __init__(self, disk: WikiDisk, file: Path) -> None:
        self._disk = disk
        self._file = file
        self._lock = threading.Lock()
        self._saved: set[str] = set()
        with contextlib.suppress(FileNotFoundError, ValueError):
            self._saved = set(json.loads(file.read_bytes()))
        self._suspects = set(self._saved)

    def suspect(self, address: str) -> None:
        with self._lock:
            self._suspects.add(address)

    def inspect(self, address: str) -> None:
        if self._flaw(address):
            self.suspect(address)

    def save(self) -> None:
        with self._lock:
            if self._suspects != self._saved:
                write_atomically(self._file, json.dumps(sorted(self._suspects)).encode())
                self._saved = set(self._suspects)

    def problems(self) -> list[Problem]:
        problems: list[Problem] = []
        with self._lock:
            for address in sorted(self._suspects):
                if len(problems) == _MAX_LISTED:
                    more = f"Up to {len(self._suspects) - _MAX_LISTED} more pages have flaws."
                    return [*problems, Problem(more, "Mend those above to see them.")]
                if flaw := self._flaw(address):
                    problems.append(flaw)
                else:
                    self._suspects.remove(address)
        return problems

    def _flaw(self, address: str) -> Problem | None:
        file = self._disk.root / address
        try:
            self._disk.status(address)
            found = self._disk.file_status(address)
            if not found:
                return None
            if found.st_size > MAX_PAGE_BYTES:
                return Problem(f"{file} is over 1 MiB, so it is not searched.", "Split it up.")
            content = self._disk.read(address) or b""
        except ForbiddenError as error:
            return Problem.of(error)
        except OSError as error:
            return Problem(f"{file} cannot be read: {error.strerror}.", "Check its permissions.")
        if place := page_at(address):
            warning = Page.parse(*place, content).warning
            remedy = "Correct it in an editor; its text is still searched."
            return Problem(f"{file}: {warning}.", remedy) if warning else None
        if address.count("/") < 2 and file.name.lower() != "readme.md":
            return Problem(
                f"{file} is in no project's folder, so it is not searched.",
                "Move it into <workspace>/<project>/.",
            )
        return None
