"""Counts reads, in `upkeep/reads.jsonl`. Each line is a page's total, and the last one holds."""

import contextlib
import json
import threading
from functools import cached_property
from pathlib import Path

from ai_memory.storage.files import write_atomically
from ai_memory.upkeep.aging.retention import Reads
from ai_memory_hooks.small_files import owner_only

_SECONDS_BETWEEN_READS = 60
_MOST_READERS = 16
_SPARE_LINES = 1000
_UNREAD = Reads()


class ReadLog:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()

    def of(self, mark: str) -> Reads:
        with self._lock:
            return self._totals.get(mark, _UNREAD)

    def note(self, mark: str, reader: str, now: float) -> None:
        with self._lock:
            old = self._totals.get(mark, _UNREAD)
            if abs(now - old.last_at) < _SECONDS_BETWEEN_READS:
                return
            readers = tuple(dict.fromkeys([*old.readers, reader]))[:_MOST_READERS]
            self._totals[mark] = reads = Reads(old.count + 1, now, readers)
            with contextlib.suppress(OSError):  # A full disk must not stop a read.
                self._file.parent.mkdir(mode=0o700, exist_ok=True)
                with open(self._file, "ab", opener=owner_only) as file:
                    file.write(_line(mark, reads))

    @cached_property
    def _totals(self) -> dict[str, Reads]:
        totals, lines = {}, 0
        with contextlib.suppress(OSError):
            with self._file.open("rb") as file:
                for line in file:
                    lines += 1
                    with contextlib.suppress(ValueError, TypeError):
                        mark, count, last_at, readers = json.loads(line)
                        totals[mark] = Reads(int(count), float(last_at), tuple(readers))
            if lines > 2 * len(totals) + _SPARE_LINES:
                write_atomically(self._file, b"".join(map(_line, totals, totals.values())))
        return totals


def _line(mark: str, reads: Reads) -> bytes:
    # The line break comes first, so that a line torn by a crash cannot swallow this one.
    return b"\n" + json.dumps([mark, reads.count, round(reads.last_at), reads.readers]).encode()
