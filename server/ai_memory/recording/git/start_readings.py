"""Sets git going as soon as a session starts, since its hook is about to ask for a handoff."""

from collections.abc import Callable
from typing import NamedTuple

from ai_memory.recording.git.checkout_reading import Statuses
from ai_memory.recording.git.checkouts import Checkouts
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.sessions import events
from ai_memory.sessions.paths import OWN_CHECKOUT
from ai_memory.sessions.session import Session
from ai_memory_hooks.capture.policy import Policy

# Some agents are greeted only at their first prompt, and by then the checkout may have changed.
_FRESH_SECONDS = 0.25


class _Reading(NamedTuple):
    session: str
    began_at: float
    policy: Policy
    statuses: Statuses


class StartReadings:
    def __init__(
        self, store: SessionStore, checkouts: Checkouts, clock: Callable[[], float]
    ) -> None:
        self._store, self._checkouts, self._clock = store, checkouts, clock
        self._latest: _Reading | None = None

    def note(self, session: Session, new: list[events.Event]) -> None:
        last = new[-1]
        # A new session's header comes a little before its start.
        if not isinstance(last, events.Header | events.Started) or not self._is_fresh(last.at):
            return
        if self._reading_for(session):
            return
        if not self._store.handoffs.has_waiting(session):
            return
        if policy := self._checkouts.policy(session, OWN_CHECKOUT):
            self._latest = _Reading(session.key, self._clock(), policy, Statuses())
            self._latest.statuses.of(policy)

    def take(self, session: Session) -> tuple[Policy | None, Statuses]:
        """What holds in the session's own checkout, and any status that is under way already."""
        if reading := self._reading_for(session):
            self._latest = None
            return reading.policy, reading.statuses
        return self._checkouts.policy(session, OWN_CHECKOUT), Statuses()

    def _reading_for(self, session: Session) -> _Reading | None:
        reading = self._latest
        if reading and reading.session == session.key and self._is_fresh(reading.began_at):
            return reading
        return None

    def _is_fresh(self, moment: float) -> bool:
        return abs(self._clock() - moment) <= _FRESH_SECONDS
