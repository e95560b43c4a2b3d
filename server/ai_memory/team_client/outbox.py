"""How far each routed session has been sent. The journal itself is the queue."""

import secrets
from dataclasses import astuple, dataclass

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
        self._cursors: dict[str, Cursor] = {}
        machine_file = self._folder / ".machine"
        if not machine_file.exists():
            write_atomically(machine_file, secrets.token_hex(6).encode())
        # Random, so that it tells the server nothing about this machine.
        self.machine = machine_file.read_text().strip()

    def cursor(self, key: str) -> Cursor:
        if key not in self._cursors:
            numbers = (small_files.read(str(self._folder / key)) or "").split()
            is_whole = len(numbers) == 2 and all(map(str.isdecimal, numbers))
            self._cursors[key] = Cursor(*map(int, numbers)) if is_whole else Cursor()
        return self._cursors[key]

    def advance(self, key: str, cursor: Cursor) -> None:
        """If this is lost, events are sent again, and the server knows them by their ids."""
        small_files.write(str(self._folder / key), "{} {}".format(*astuple(cursor)))
        self._cursors[key] = cursor

    def behind(self, journal_sizes: dict[str, int]) -> list[str]:
        """The keys of those sessions that have not been sent to their end."""
        return [key for key, size in journal_sizes.items() if self.cursor(key).offset < size]

    def backlog(self, session: Session) -> int:
        return max(session.observations - self.cursor(session.key).observations, 0)
