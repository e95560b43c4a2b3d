"""The routed sessions that have not been sent to their end."""

from ai_memory.recording.recording import Recording
from ai_memory.sessions.session import Session
from ai_memory.team_client.outbox import Outbox


class Unsent:
    """All routed sessions are looked at once. After that, only those with new events are."""

    def __init__(self, recording: Recording, outbox: Outbox) -> None:
        self._recording, self._outbox = recording, outbox
        self._keys: set[str] = set()
        self.is_complete = False  # It is not while the index is rebuilt.

    def add(self, session: Session) -> None:
        self._keys.add(session.key)

    def sessions(self) -> list[Session]:
        """The last active first."""
        if not self.is_complete:
            self._look_at_all()
        found = []
        with self._recording.drained():
            for key in list(self._keys):
                session = self._recording.known(key)
                if session and self._outbox.is_behind(key, session.journal_size):
                    found.append(session)
                else:
                    self._keys.discard(key)
        return sorted(found, key=lambda session: session.last_at, reverse=True)

    def _look_at_all(self) -> None:
        has_all = self._recording.has_read_all_journals
        sizes = self._recording.routed_journal_sizes()
        self._keys.update([key for key, size in sizes.items() if self._outbox.is_behind(key, size)])
        self.is_complete = has_all
