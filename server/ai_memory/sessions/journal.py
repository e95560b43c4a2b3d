"""The append-only journal: one JSON Lines file per session."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ai_memory.sessions.events import EVENT, Event
from ai_memory.storage.files import append_lines, lines_in, write_atomically

_HEADER_BYTES = 4096


def encode(event: Event) -> bytes:
    # Its kind is a default too, and so is left out with the rest.
    fields = EVENT.serializer.to_json(event, exclude_defaults=True)
    return b'{"kind":"%b",%b\n' % (event.kind.encode(), fields[1:])


class JournalFile(NamedTuple):
    key: str
    size: int
    changed_at: float


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unwritten: dict[str, list[bytes]] = {}
        self._sizes_once_written: dict[str, int] = {}

    @property
    def is_on_disk(self) -> bool:
        return not self._unwritten

    def file(self, key: str) -> Path:
        return self._folder / f"{key}.jsonl"

    def files(self) -> Iterator[JournalFile]:
        with os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.name.endswith(".jsonl"):
                    found = entry.stat()
                    key = entry.name.removesuffix(".jsonl")
                    yield JournalFile(key, found.st_size, found.st_mtime)

    def stamp(self) -> int:
        """Changes when a session's file is added, replaced or removed."""
        return self._folder.stat().st_mtime_ns

    def size(self, key: str) -> int:
        """With the lines that wait for `flush`."""
        if key in self._sizes_once_written:
            return self._sizes_once_written[key]
        try:
            return self.file(key).stat().st_size
        except FileNotFoundError:
            return 0

    def first_line(self, key: str) -> bytes:
        """The header, unparsed. It avoids a file object, since it is asked of thousands."""
        try:
            descriptor = os.open(f"{self._folder}/{key}.jsonl", os.O_RDONLY)
        except OSError:
            return b""
        try:
            return os.read(descriptor, _HEADER_BYTES).partition(b"\n")[0]
        finally:
            os.close(descriptor)

    def read(self, key: str) -> Iterator[Event]:
        return (event for event, _ in self.read_with_offsets(key, 0))

    def read_with_offsets(self, key: str, start: int) -> Iterator[tuple[Event, int]]:
        """Each event once, with where its line ends. A line torn by a crash is passed over."""
        seen, offset = set(), start
        unwritten = list(self._unwritten.get(key, ()))
        for line in chain(lines_in(self.file(key), start), unwritten):
            offset += len(line)
            try:
                event = EVENT.validate_json(line)
            except ValidationError:
                continue
            if event.id not in seen:
                seen.add(event.id)
                yield event, offset

    def append(self, key: str, *new: Event) -> int:
        """Add lines, and return the size that the file will have once `flush` has run."""
        lines = list(map(encode, new))
        size = self._sizes_once_written[key] = self.size(key) + sum(map(len, lines))
        self._unwritten.setdefault(key, []).extend(lines)
        return size

    def rewrite(self, key: str, kept: Iterable[Event]) -> None:
        """For `purge` alone."""
        write_atomically(self.file(key), b"".join(map(encode, kept)))
        self._drop_unwritten(key)

    def erase(self, key: str) -> None:
        self._drop_unwritten(key)
        self.file(key).unlink(missing_ok=True)

    def flush(self) -> dict[str, int]:
        """Returns the new sizes. After a failure the lines are kept for the next call."""
        sizes = {}
        for key, lines in list(self._unwritten.items()):
            sizes[key] = append_lines(self.file(key), b"".join(lines))
            self._drop_unwritten(key)
        return sizes

    def _drop_unwritten(self, key: str) -> None:
        self._unwritten.pop(key, None)
        self._sizes_once_written.pop(key, None)
