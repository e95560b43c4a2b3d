"""A table of `config.toml` that follows the file, at the cost of one `stat` a look."""

import os
from pathlib import Path
from typing import Generic, TypeVar

from ai_memory.common.problem import Problem
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.settings import SettingsTable
from ai_memory_hooks.errors import UserError

S = TypeVar("S", bound=SettingsTable)


def stamp_of(file: str | Path) -> tuple[int, int] | None:
    try:
        found = os.stat(file)
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size


class LiveSettings(Generic[S]):
    """A wrong setting leaves the defaults in force, and is listed by `status`."""

    def __init__(self, folder: DataFolder, section: type[S]) -> None:
        self._folder, self._file, self._section = folder, str(folder.config), section
        self._read: tuple[object, S, list[Problem]] | None = None

    def __call__(self) -> S:
        return self._current()[1]

    def problems(self) -> list[Problem]:
        return self._current()[2]

    def _current(self) -> tuple[object, S, list[Problem]]:
        stamp = stamp_of(self._file)
        if not self._read or self._read[0] != stamp:
            try:
                self._read = stamp, self._section.load(self._folder), []
            except UserError as error:
                problem = Problem.of(error)
                self._read = stamp, self._section.model_construct(), [problem]
        return self._read
