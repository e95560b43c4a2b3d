"""Sessions and handoffs as one user sees them. What is private to another does not exist."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ai_memory.contract.handoffs import HandoffDetail
from ai_memory.handoffs.handoff import Handoff
from ai_memory.projects.project import Place, Project
from ai_memory.recording.handoff_actions import USER, HandoffActions, one_with_id
from ai_memory.recording.recording import Recording
from ai_memory.recording.session_lookup import Counts, no_session_named
from ai_memory.sessions.events import EVERYONE, Change, Event, Header, Owner
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.records import Record
from ai_memory.sessions.session import Session
from ai_memory.team_server.caller import Caller, Screen
from ai_memory_hooks.errors import ConflictError, ForbiddenError, UserError


class ScreenedHandoffs(Screen[HandoffActions]):
    def find(
        self, project: Project | None = None, *, every_state: bool = False, limit: int | None = None
    ) -> list[Handoff]:
        if not self._visit.user:
            return self._inner.find(project, every_state=every_state, limit=limit)
        if project:
            self._rights.check(project, "read")
        found = self._inner.find(project, every_state=every_state)
        return list(filter(self._rights.sees_handoff, found))[:limit]

    def get(self, handoff_id: str) -> Handoff:
        found = self._inner.with_id_starting(handoff_id)
        return one_with_id(filter(self._rights.sees_handoff, found), handoff_id)

    def detail(self, handoff_id: str) -> HandoffDetail:
        return self._inner.detail(self.get(handoff_id).id)

    def change(self, handoff_id: str, change: Change) -> Handoff:
        handoff = self._writable(handoff_id)
        holder = (
            handoff.owner.user if handoff.owner and not handoff.is_claimable else self._visit.user
        )
        if change in (Change.RELEASE, Change.DISMISS) and self._visit.user not in (
            "",
            holder,
            handoff.user,
        ):
            raise ForbiddenError(f"Handoff {handoff.id} is held by a teammate.", remedy="Ask them.")
        return self._recorded(change, self._inner.change(handoff.id, change, self._person))

    def share(self, handoff_id: str, audience: str) -> Handoff:
        handoff = self._writable(handoff_id)
        self._rights.check_sharing(handoff)
        self.check_audience(audience)
        return self._recorded(
            Change.SHARE, self._inner.share(handoff.id, audience), audience or "nobody"
        )

    def check_audience(self, audience: str) -> None:
        if audience not in ("", EVERYONE):
            self._rights.roster.check_user(audience)

    def accept(
        self, place: Place, taker: Session | None, handoff_id: str | None = None
    ) -> Handoff | None:
        self._rights.check(place.project, "write")
        named = self._writable(handoff_id).id if handoff_id else None
        handoff = self._inner.accept(place, taker, named, self._person)
        return handoff and self._recorded(Change.TAKE_UP, handoff)

    def write(self, place: Place, author: Session | None, summary: str, **parts: Any) -> Handoff:
        self._rights.check(place.project, "write")
        self.check_audience(parts.get("audience", ""))
        handoff = self._inner.write(place, author, summary, user=self._visit.user, **parts)
        return self._recorded("write", handoff, handoff.audience)

    @property
    def _person(self) -> Owner:
        user = self._visit.user
        return Owner(name=user, user=user) if user else USER

    def _writable(self, handoff_id: str) -> Handoff:
        handoff = self.get(handoff_id)
        self._rights.check(handoff.project, "write")
        return handoff

    def _recorded(self, action: str, handoff: Handoff, audience: str = "") -> Handoff:
        target = f"{handoff.id} to {audience}" if audience else handoff.id
        self._visit.record(f"handoff.{action}", handoff.project, target)
        return handoff


class ScreenedMemory(Screen[Recording]):
    def __init__(self, inner: Recording, visit: Caller) -> None:
        super().__init__(inner, visit)
        self.handoffs = ScreenedHandoffs(inner.handoffs, visit)

    def catch_up(self, project: Project | None = None) -> None:
        self._inner.catch_up(project, self._visit.user or None)

    def sessions(self, project: Project | None = None) -> list[Session]:
        return self.matching(SessionFilter(project=project))

    def matching(self, wanted: SessionFilter) -> list[Session]:
        return self._seen(self._inner.matching(self._own(wanted)))[: wanted.limit]

    def indexed(self, wanted: SessionFilter) -> list[Session]:
        return self._seen(self._inner.indexed(self._own(wanted)))[: wanted.limit]

    def live(self) -> list[Session]:
        return self._seen(self._inner.live())

    def session(self, name: str, project: Project | None = None) -> Session:
        if not (found := self.matching(SessionFilter(name=name, project=project))):
            raise no_session_named(name)
        return found[0]

    def find(self, key: str, seconds: float = 60) -> Session | None:
        session = self._inner.find(key, seconds)
        return session if session and self._rights.sees_session(session) else None

    def known(self, key: str) -> Session | None:
        session = self._inner.known(key)
        return session if session and self._rights.sees_session(session) else None

    def counts(self, project: Project | None) -> Counts:
        if not self._visit.user:
            return self._inner.counts(project)
        sessions = self.sessions(project)
        observations = sum(session.observations for session in sessions)
        return Counts(len(sessions), observations, len(self.handoffs.find(project)))

    def _own(self, wanted: SessionFilter) -> SessionFilter:
        """The limit is applied later, since some of a member's own may be in a closed project."""
        if wanted.project:
            self._rights.check(wanted.project, "read")
        return replace(wanted, user=self._visit.user, limit=None) if self._visit.user else wanted

    def _seen(self, sessions: list[Session]) -> list[Session]:
        return list(filter(self._rights.sees_session, sessions))

    def history(self, session: Session) -> list[Event]:
        return self._inner.history(session) if self._rights.sees_session(session) else []

    def receive(self, key: str, header: Header, forwarded: Iterable[Event]) -> int:
        self._admit(key, header.project)
        return self._inner.receive(key, header, forwarded)

    def store(self, records: Iterable[Record]) -> list[bool]:
        """What a member posts in the Rust tool's form. Each machine of theirs counts as one."""
        if not (user := self._visit.user):
            return self._inner.store(records)
        own = []
        for record in records:
            if not record.project:
                raise UserError("No project was named.", remedy="Pass `project` or `identity`.")
            self._admit(record.key, record.project)
            own.append(record.model_copy(update={"user": user, "machine": user}))
        return self._inner.store(own)

    def _admit(self, key: str, project: Project) -> None:
        known = self._inner.known(key)
        if known and known.user != self._visit.user:
            raise ConflictError("That session is another user's.", remedy="Use a new session id.")
        self._rights.check(known.project if known else project, "write")
        if not known:
            self._visit.record("session.begin", project, key)
