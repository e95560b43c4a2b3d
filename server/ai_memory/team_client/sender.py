"""Sends routed sessions on, in batches that are harmless to send twice."""

import os
import threading
import time

from ai_memory.contract.team import EventsReceipt
from ai_memory.projects.registry import Projects
from ai_memory.recording.recording import Recording
from ai_memory.sessions.events import Observation
from ai_memory.sessions.session import Session
from ai_memory.team_client.http import ServerHttp
from ai_memory.team_client.outbox import Cursor, Outbox
from ai_memory.team_client.protocol import MAX_BATCH_EVENTS, Batch, Forwarded, RemoteCheckout
from ai_memory_hooks.capture.greeting import wait_budget
from ai_memory_hooks.capture.spool import Spool

# Small enough to cross a slow line within one request's time.
_MAX_BATCH_BYTES = 256 * 1024
_DEFAULT_THRESHOLD = 32
_DEFAULT_PASS_SECONDS = 5 * 60


def threshold() -> int:
    """How many events may wait in the middle of a turn."""
    value = os.environ.get("AI_MEMORY_HOOK_INCREMENTAL_THRESHOLD", "").strip()
    return int(value) if value.isdecimal() and int(value) else _DEFAULT_THRESHOLD


def pass_seconds() -> int:
    return wait_budget("AI_MEMORY_HOOK_BACKGROUND_DRAIN_BUDGET_MINUTES", _DEFAULT_PASS_SECONDS)


class Sender:
    def __init__(
        self, recording: Recording, projects: Projects, outbox: Outbox, spool: Spool
    ) -> None:
        self._recording, self._outbox, self._spool = recording, outbox, spool
        self._projects = projects
        self._locks: dict[str, threading.Lock] = {}

    def checkout(self, session: Session) -> RemoteCheckout:
        return RemoteCheckout.of(self._projects, self._outbox.machine, session)

    def send(self, http: ServerHttp, session: Session, deadline: float) -> None:
        """Until all is acknowledged, or the deadline on the monotonic clock has passed."""
        with self._locks.setdefault(session.key, threading.Lock()):
            while time.monotonic() < deadline and self._send_batch(http, session):
                continue

    def _send_batch(self, http: ServerHttp, session: Session) -> bool:
        cursor = self._outbox.cursor(session.key)
        read = self._recording.read_on(session.key, cursor.offset, MAX_BATCH_EVENTS)
        # The first event always goes, however large it is.
        fitting = [(event, end) for event, end in read if end - cursor.offset <= _MAX_BATCH_BYTES]
        read = fitting or read[:1]
        if not read:
            return False
        sent = [event for event, _ in read if isinstance(event, Forwarded)]
        batch = Batch(
            checkout=self.checkout(session),
            key=session.key,
            agent=session.agent,
            session_id=session.session_id,
            started_at=session.started_at,
            leaves_handoffs=session.leaves_handoffs,
            events=sent,
        )
        # A pid and a transcript's path mean nothing there, and are nobody else's business.
        content = batch.model_dump_json(exclude={"events": {"__all__": {"process", "transcript"}}})
        timeout = wait_budget("AI_MEMORY_HOOK_DRAIN_TIMEOUT_MINUTES")
        answer: EventsReceipt = http.call(
            "POST", "/api/team/events", content.encode(), timeout=timeout
        )
        if notice := answer["notice"]:
            self._spool.leave_notice(session.key, notice)
        observations = cursor.observations + sum(isinstance(event, Observation) for event in sent)
        self._outbox.advance(session.key, Cursor(read[-1][1], observations))
        return True
