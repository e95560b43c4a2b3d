"""The append-only journal: one JSON Lines file per session."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from ai_memory.files import sync_folder
from ai_memory.sessions.events import EVENT, Event
from ai_memory_hooks.capture.small_files import owner_only


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unflushed: set[str] = set()

    def file(self, key: str) -> Path:
        return self._folder / f"{key}.jsonl"

    def sizes(self) -> dict[str, int]:
        with os.scandir(self._folder) as entries:
            return {
                entry.name.removesuffix(".jsonl"): entry.stat().st_size
                for entry in entries
                if entry.name.endswith(".jsonl")
            }

    def read(self, key: str) -> Iterator[Event]:
        """A line torn by a crash is passed over: its spool file outlived it, and is replayed."""
        with self.file(key).open("rb") as lines:
            for line in lines:
                try:
                    yield EVENT.validate_json(line)
                except ValidationError:
                    continue

    def append(self, key: str, event: Event) -> int:
        """Add a line, and return the file's new size. It is safe from a power cut after `flush`."""
        fields = {"kind": event.kind} | event.model_dump(mode="json", exclude_defaults=True)
        line = json.dumps(fields, ensure_ascii=False).encode(errors="replace") + b"\n"
        with open(self.file(key), "a+b", opener=owner_only) as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
            size = file.tell()
        self._unflushed.add(key)
        return size

    def erase(self, key: str) -> None:
        self._unflushed.discard(key)
        self.file(key).unlink(missing_ok=True)

    def flush(self) -> None:
        for key in self._unflushed:
            with self.file(key).open("ab") as file:
                os.fsync(file.fileno())
        if self._unflushed:
            sync_folder(self._folder)
        self._unflushed.clear()
