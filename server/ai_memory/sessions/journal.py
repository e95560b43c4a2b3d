"""The append-only journal: one JSON Lines file per session."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from ai_memory.sessions.events import EVENT, Event
from ai_memory.storage.files import append_lines, lines_in, write_atomically


def encode(event: Event) -> bytes:
    # Its kind is a default too, and so is left out with the rest.
    fields = event.model_dump_json(exclude_defaults=True)
    return f'{{"kind":"{event.kind}",{fields[1:]}\n'.encode()


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: dict[str, int] = {}
        self._unwritten: dict[str, list[bytes]] = {}

    def file(self, key: str) -> Path:
        return self._folder / f"{key}.jsonl"

    def scan(self) -> dict[str, int]:
        """The size of each session's file."""
        with os.scandir(self._folder) as entries:
            files = [entry for entry in entries if entry.name.endswith(".jsonl")]
        self._sizes = {file.name.removesuffix(".jsonl"): file.stat().st_size for file in files}
        return dict(self._sizes)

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

    def append(self, key: str, event: Event) -> int:
        """Add a line, and return the size that the file will have. It is on disk after `flush`."""
        line = encode(event)
        self._unwritten.setdefault(key, []).append(line)
        size = self._sizes[key] = self._sizes.get(key, 0) + len(line)
        return size

    def rewrite(self, key: str, kept: Iterable[Event]) -> int:
        """For `purge` alone. Returns the new size."""
        write_atomically(self.file(key), content := b"".join(map(encode, kept)))
        self._unwritten.pop(key, None)
        self._sizes[key] = len(content)
        return len(content)

    def erase(self, key: str) -> None:
        self._unwritten.pop(key, None)
        self._sizes.pop(key, None)
        self.file(key).unlink(missing_ok=True)

    def flush(self) -> None:
        """After a failure the lines are kept, and the next call tries again."""
        for key, lines in list(self._unwritten.items()):
            self._sizes[key] = append_lines(self.file(key), b"".join(lines))
            del self._unwritten[key]
