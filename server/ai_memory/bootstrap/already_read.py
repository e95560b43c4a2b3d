"""What earlier runs brought in, so that the next adds only what is new and revives nothing."""

import hashlib

from ai_memory.data_folder import DataFolder
from ai_memory_hooks import small_files


class AlreadyRead:
    """One small file for each item, holding nothing but a digest."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder.root / "bootstrap"

    def knows(self, item: str) -> bool:
        return small_files.read(self._file(item)) is not None

    def is_done(self, item: str, version: str) -> bool:
        return small_files.read(self._file(item)) == _digest(version)

    def note(self, item: str, version: str) -> None:
        small_files.write(self._file(item), _digest(version))

    def _file(self, item: str) -> str:
        return str(self._folder / _digest(item))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
