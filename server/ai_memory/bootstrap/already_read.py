"""What earlier runs brought in, so that the next adds only what is new and revives nothing."""

import hashlib

from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks import small_files


class AlreadyRead:
    """One small file for each item, holding nothing but digests."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder.root / "bootstrap"

    def knows(self, item: str) -> bool:
        return small_files.read(self._file(item)) is not None

    def is_done(self, item: str, version: str) -> bool:
        return small_files.read(self._file(item)) == digest(version)

    def note(self, item: str, version: str) -> None:
        small_files.write(self._file(item), digest(version))

    def note_lines(self, item: str, text: str) -> None:
        """So that they can be told from those that someone adds later."""
        small_files.write(self._file(f"{item}\0lines"), " ".join(map(digest, text.splitlines())))

    def lines_of(self, item: str) -> set[str]:
        """The digest of each."""
        return set((small_files.read(self._file(f"{item}\0lines")) or "").split())

    def copy(self, item: str, new_item: str) -> None:
        """For an item that is renamed. What is known under the new name stays."""
        for ending in ("", "\0lines"):
            note = small_files.read(self._file(item + ending))
            if note is not None and not self.knows(new_item + ending):
                small_files.write(self._file(new_item + ending), note)

    def _file(self, item: str) -> str:
        return str(self._folder / digest(item))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
