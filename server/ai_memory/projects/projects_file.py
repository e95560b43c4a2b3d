"""`projects.json`. The server and `ai-memory run`, which needs no server, both change it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from pydantic import TypeAdapter

from ai_memory.projects.format_1 import OldProject, upgraded
from ai_memory.projects.known import Known
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.json_file import JsonFile

_SHAPE: TypeAdapter[Known | list[OldProject]] = TypeAdapter(Known | list[OldProject])


class ProjectsFile:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        remedy = "Correct it, or move it away to have projects matched by name again."
        self._file = JsonFile(folder.root / "projects.json", _SHAPE, if_missing="{}", remedy=remedy)
        self._lock = threading.Lock()
        self._file_lock = FileLock(folder.run / "projects.lock", mode=0o600)
        self._known = Known()
        self._version: object = None  # Of the file that `_known` was read from.

    @contextmanager
    def held(self) -> Iterator[Known]:
        """What is known, for this caller alone. One who changes it must `save` before leaving."""
        if not self._folder.run.is_dir():
            self._folder.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.run.mkdir(mode=0o700, exist_ok=True)
        with self._lock, self._file_lock:
            try:
                if self._version != self._file_version():
                    self._read()
                yield self._known
            except BaseException:
                self._version = None  # A change may be half made.
                raise

    @contextmanager
    def to_read(self) -> Iterator[Known]:
        """Without the file's lock, which is slow to take. The file is only ever replaced whole."""
        with self._lock:
            if self._version == self._file_version():
                yield self._known
                return
        with self.held() as known:
            yield known

    def save(self) -> None:
        self._file.write(self._known)
        self._version = self._file_version()

    def _read(self) -> None:
        version, stored = self._file_version(), self._file.read()
        if isinstance(stored, Known):
            self._known, self._version = stored, version
        else:
            self._known = upgraded(self._folder, stored)
            self.save()

    def _file_version(self) -> object:
        try:
            status = os.stat(self._file.path)
        except FileNotFoundError:
            return "missing"
        return status.st_ino, status.st_size, status.st_mtime_ns
