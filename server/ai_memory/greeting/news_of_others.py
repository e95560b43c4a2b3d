"""What others did since a session last worked: in its checkout, or in its workstream."""

from ai_memory.common.text import count, size
from ai_memory.greeting.recap import where_to_read
from ai_memory.greeting.request import GreetingRequest
from ai_memory.handoffs.handoff import State
from ai_memory.handoffs.rules import is_beside
from ai_memory.handoffs.text import describe, describe_finished
from ai_memory.recording.recording import Recording
from ai_memory.sessions import events, wording
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Work
from ai_memory.workstreams.sessions import sessions_of
from ai_memory.workstreams.store import Workstreams
from ai_memory_hooks.agents import agent_name

_MAX_SESSIONS = 4
_MAX_DETAILED_BYTES = 5_000
_MIN_DETAILED_BYTES = 1_500
_LAST_LINE_BYTES = 100


class News:
    def __init__(self, recording: Recording, workstreams: Workstreams) -> None:
        self._recording, self._workstreams = recording, workstreams

    def since_it_last_worked(self, session: Session, request: GreetingRequest, room: int) -> str:
        """A handoff whose work is told here counts as delivered to this session."""
        if session.source in ("compact", "clear"):
            return ""
        since = session.last_work_before_start
        if workstream := next((w for w in self._workstreams.all() if w.owns(session)), None):
            others = sessions_of(self._recording, workstream, since)
        elif since and request.wants_handoff:
            others = self._of_checkout(session, since)
        else:
            return ""
        told = self._just_told_of(session)
        return self._accounts(session, [other for other in others if other.key not in told], room)

    def _of_checkout(self, session: Session, since: float) -> list[Session]:
        handoffs = self._recording.handoffs
        took_over = {handoff.owner_session for handoff in handoffs.left_by(session)}
        concerned = took_over | handoffs.authors_of_work_in(session, since)
        wanted = SessionFilter(user=session.user, worked_after=since)
        return [
            other
            for other in self._recording.indexed(wanted)
            if not other.machine
            if is_beside(session, other) or other.key in concerned
        ]

    def _just_told_of(self, session: Session) -> set[str]:
        """Earlier in this very greeting."""
        held = self._recording.handoffs.held_by(session)
        told = {h.session for h in held if h.state is State.CLAIMED and not h.delivered}
        if session.shown and not session.last_work_before_start:
            told.add(session.shown.session)
        return told | {session.key}

    def _accounts(self, session: Session, others: list[Session], room: int) -> str:
        since = session.last_work_before_start
        accounts: list[str] = []
        room -= _LAST_LINE_BYTES
        for other in others[:_MAX_SESSIONS]:
            work = self._work_since(other, since)
            in_full = bool(since and work.unfinished()) and room >= _MIN_DETAILED_BYTES
            account = self._account(other, work, since, room, in_full=in_full)
            if (room := room - size(account) - 2) < 0:
                break
            accounts.append(account)
            if since:
                self._recording.handoffs.note_told(other, session, in_full=in_full)
        if left_out := len(others) - len(accounts):
            accounts.append(f"Left out: {count(left_out, 'earlier session')}.")
        return "\n\n".join(accounts)

    def _work_since(self, other: Session, since: float) -> Work:
        # What it inherited is the reader's own work, or that of a session with its own account.
        history = (e for e in self._recording.history(other) if not isinstance(e, events.Inherited))
        places = events.Header | events.Moved
        return Work(event for event in history if event.at > since or isinstance(event, places))

    def _account(
        self, other: Session, work: Work, since: float, room: int, *, in_full: bool
    ) -> str:
        when = "Since this session last ran" if since else "Earlier in this workstream"
        opening = (
            f"{when}, {agent_name(other.agent)} worked here, until "
            f"{wording.local_time(other.last_at)}. {wording.ending(work)}"
        )
        page, room = where_to_read(self._recording, other), min(room, _MAX_DETAILED_BYTES) - 2
        if in_full:
            return describe(work, opening, page, None, room)
        return describe_finished(work, opening, page, room // 2)
