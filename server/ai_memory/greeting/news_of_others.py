"""What others did since a session last worked: in its checkout, or in its workstream."""

from ai_memory.common.text import count, size
from ai_memory.greeting.recap import where_to_read
from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.handoffs.rules import is_beside
from ai_memory.handoffs.text import describe, describe_finished
from ai_memory.recording.handoff_changes import owner_for
from ai_memory.recording.recording import Recording
from ai_memory.sessions import events, wording
from ai_memory.sessions.events import Change
from ai_memory.sessions.session import Session, is_work
from ai_memory.sessions.work import Work
from ai_memory.wiki.wiki import Wiki
from ai_memory.workstreams.store import Workstream, Workstreams
from ai_memory_hooks.agents import agent_name

_MAX_SESSIONS = 4
_MAX_DETAILED_BYTES = 5_000
_MIN_DETAILED_BYTES = 1_500
_LAST_LINE_BYTES = 100


def news(
    workstreams: Workstreams, recording: Recording, wiki: Wiki, session: Session, room: int
) -> str:
    if session.source in ("compact", "clear"):
        return ""
    workstream = next((w for w in workstreams.all() if w.owns(session)), None)
    since = _last_work_before_start(recording, session)
    if not workstream and not since:
        return ""
    handoffs = recording.handoffs.find(session.project, every_state=True)
    # The greeting has just told of these.
    held = (h for h in handoffs if h.state is State.CLAIMED and h.owner_session == session.key)
    told = {handoff.session for handoff in held if not handoff.delivered}
    told |= {session.key, session.shown.session} if session.shown and not since else {session.key}
    others = [
        other
        for other in recording.sessions()
        if other.last_work_at > since and other.key not in told
        if _is_concerned(session, other, workstream, handoffs)
    ]
    accounts: list[str] = []
    room -= _LAST_LINE_BYTES
    for other in others[:_MAX_SESSIONS]:
        work = _work_since(recording, other, since)
        is_detailed = bool(since and work.unfinished()) and room >= _MIN_DETAILED_BYTES
        account = _account(wiki, other, work, since, room, is_detailed=is_detailed)
        if (room := room - size(account) - 2) < 0:
            break
        accounts.append(account)
        for handoff in (each for each in handoffs if each.session == other.key and since):
            recording.handoffs.keep_instructions(handoff, session)
            # It now knows that work, so no further agent should be handed it as well.
            if handoff.is_claimable and (is_detailed or not handoff.unfinished):
                for change in (Change.CLAIM, Change.DELIVER):
                    recording.handoffs.change(handoff.id, change, owner_for(session))
    if left_out := len(others) - len(accounts):
        accounts.append(f"Left out: {count(left_out, 'earlier session')}.")
    return "\n\n".join(accounts)


def _is_concerned(
    session: Session, other: Session, workstream: Workstream | None, handoffs: list[Handoff]
) -> bool:
    if workstream:
        return workstream.owns(other)
    if other.user != session.user or other.machine:
        return False
    left = (handoff for handoff in handoffs if handoff.session == other.key)
    took_over = any(h.session == session.key and h.owner_session == other.key for h in handoffs)
    return is_beside(session, other) or took_over or any(is_beside(session, h) for h in left)


def _last_work_before_start(recording: Recording, session: Session) -> float:
    """A greeting may come only with the first prompt, which is work too."""
    last_work = before_start = 0.0
    for event in recording.history(session):
        if isinstance(event, events.Started):
            before_start = last_work
        elif is_work(event):
            last_work = event.at
    return before_start


def _work_since(recording: Recording, other: Session, since: float) -> Work:
    # What it inherited is the reader's own work, or that of a session with its own account.
    history = (e for e in recording.history(other) if not isinstance(e, events.Inherited))
    return Work(e for e in history if e.at > since or isinstance(e, events.Header | events.Moved))


def _account(
    wiki: Wiki, other: Session, work: Work, since: float, room: int, *, is_detailed: bool
) -> str:
    when = "Since this session last ran" if since else "Earlier in this workstream"
    opening = (
        f"{when}, {agent_name(other.agent)} worked here, until "
        f"{wording.local_time(other.last_at)}. {wording.ending(work)}"
    )
    page, room = where_to_read(wiki, other), min(room, _MAX_DETAILED_BYTES) - 2
    if is_detailed:
        return describe(work, opening, page, None, room)
    return describe_finished(work, opening, page, room // 2)
