"""How far each routed session has been sent. The journal itself is the queue."""

import secrets
import threading
from dataclasses import astuple, dataclass
from functools import cached_property

from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks import small_files


@dataclass(frozen=True)
class Cursor:
    offset: int = 0
    observations: int = 0


class Outbox:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder.root / "outbox"
        self._naming = threading.Lock()
        self._cursors: dict[str, Cursor] = {}

    @cached_property
    def machine(self) -> str:
        """Random, so that it tells the server nothing about this machine."""
        with self._naming:
            if not (file := self._folder / ".machine").exists():
                write_atomically(file, secrets.token_hex(6).encode())
            return file.read_text().strip()

    def cursor(self, key: str) -> Cursor:
        if cursor := self._cursors.get(key):
            return cursor
        numbers = (small_files.read(str(self._folder / key)) or "").split()
        is_whole = len(numbers) == 2 and all(map(str.isdecimal, numbers))
        return self._cursors.setdefault(key, Cursor(*map(int, numbers)) if is_whole else Cursor())

    def advance(self, key: str, cursor: Cursor) -> None:
        """If this is lost, events are sent again, and the server knows them by their ids."""
        small_files.write(str(self._folder / key), "{} {}".format(*astuple(cursor)))
        self._cursors[key] = cursor

    def is_behind(self, key: str, journal_size: int) -> bool:
        if self.cursor(key).offset < journal_size:
            return True
        self._cursors.pop(key, None)  # Most sessions never go on, and there may be thousands.
        return False

    def backlog(self, session: Session) -> int:
        return max(session.observations - self.cursor(session.key).observations, 0)
