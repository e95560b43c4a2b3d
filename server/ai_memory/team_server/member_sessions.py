"""Sessions and handoffs as one user sees them. What is private to another does not exist."""

from collections.abc import Iterable
from typing import Any

from ai_memory.common.json_object import Json
from ai_memory.handoffs.handoff import Handoff
from ai_memory.projects.project import Place, Project
from ai_memory.recording.claiming import Greeting
from ai_memory.recording.handoff_actions import USER, HandoffActions, one_with_id
from ai_memory.recording.recording import Recording, one_named
from ai_memory.sessions.events import EVERYONE, Change, Event, GitState, Header, Owner
from ai_memory.sessions.records import Record
from ai_memory.sessions.session import Session
from ai_memory.team_server.caller import Caller, Screen
from ai_memory_hooks.errors import ConflictError, ForbiddenError, UserError


class ScreenedHandoffs(Screen[HandoffActions]):
    def find(self, project: Project | None = None, *, every_state: bool = False) -> list[Handoff]:
        if project:
            self._rights.check(project, "read")
        return list(
            filter(self._rights.sees_handoff, self._inner.find(project, every_state=every_state))
        )

    def get(self, handoff_id: str) -> Handoff:
        return one_with_id(self.find(every_state=True), handoff_id)

    def detail(self, handoff_id: str) -> Json:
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

    def catch_up(self) -> None:
        self._inner.catch_up(self._visit.user or None)

    def sessions(self, project: Project | None = None) -> list[Session]:
        if project:
            self._rights.check(project, "read")
        return list(filter(self._rights.sees_session, self._inner.sessions(project)))

    def session(self, name: str, project: Project | None = None) -> Session:
        return one_named(self.sessions(project), name)

    def find(self, key: str) -> Session | None:
        session = self._inner.find(key)
        return session if session and self._rights.sees_session(session) else None

    def history(self, session: Session) -> list[Event]:
        return self._inner.history(session) if self._rights.sees_session(session) else []

    def greet(
        self, key: str, *, may_claim: bool = True, git_now: GitState | None = None
    ) -> Greeting:
        if not (session := self.find(key)):
            return Greeting()
        may_claim = may_claim and self._rights.level(session.project) == "write"
        greeting = self._inner.greet(key, may_claim=may_claim, git_now=git_now)
        if greeting.claimed:
            self._visit.record("handoff.claim", session.project, greeting.claimed)
        return greeting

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
