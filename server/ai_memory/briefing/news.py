"""What the other sessions of a workstream did since this one last worked."""

from ai_memory.briefing.recap import where_to_read
from ai_memory.handoffs.handoff import State
from ai_memory.handoffs.text import describe, describe_finished
from ai_memory.memory.desk import owner_for
from ai_memory.memory.service import Memory
from ai_memory.sessions import events, wording
from ai_memory.sessions.events import Change
from ai_memory.sessions.session import Session, is_work
from ai_memory.sessions.work import Work
from ai_memory.text import count, size
from ai_memory.wiki.store import Wiki
from ai_memory.workstreams.store import Workstreams
from ai_memory_hooks.agents import agent_name

_MAX_SESSIONS = 4
_MAX_DETAILED_BYTES = 5_000
_MIN_DETAILED_BYTES = 1_500
_LAST_LINE_BYTES = 100


def news(workstreams: Workstreams, memory: Memory, wiki: Wiki, session: Session, room: int) -> str:
    if session.source in ("compact", "clear"):
        return ""
    if not (workstream := next((w for w in workstreams.all() if w.owns(session)), None)):
        return ""
    since = _last_work_before_start(memory, session)
    handoffs = memory.handoffs.find(session.project, every_state=True)
    # The greeting has just told of these.
    held = (h for h in handoffs if h.state is State.CLAIMED and h.owner_session == session.key)
    told = {handoff.session for handoff in held if not handoff.delivered}
    told |= {session.key, session.shown.session} if session.shown and not since else {session.key}
    others = [
        other
        for other in filter(workstream.owns, memory.sessions(session.project))
        if other.last_work_at > since and other.key not in told
    ]
    accounts: list[str] = []
    room -= _LAST_LINE_BYTES
    for other in others[:_MAX_SESSIONS]:
        is_detailed = bool(since) and not accounts and room >= _MIN_DETAILED_BYTES
        account = _account(memory, wiki, other, since, room if is_detailed else None)
        if (room := room - size(account) - 2) < 0:
            break
        accounts.append(account)
        for handoff in handoffs if is_detailed else ():
            # It now knows that work, so no further agent should be handed it as well.
            if handoff.session == other.key and handoff.is_claimable:
                for change in (Change.CLAIM, Change.DELIVER):
                    memory.handoffs.change(handoff.id, change, owner_for(session))
    if left_out := len(others) - len(accounts):
        accounts.append(f"Left out: {count(left_out, 'earlier session')} of this workstream.")
    return "\n\n".join(accounts)


def _last_work_before_start(memory: Memory, session: Session) -> float:
    """A greeting may come only with the first prompt, which is work too."""
    last_work = before_start = 0.0
    for event in memory.history(session):
        if isinstance(event, events.Started):
            before_start = last_work
        elif is_work(event):
            last_work = event.at
    return before_start


def _account(memory: Memory, wiki: Wiki, other: Session, since: float, room: int | None) -> str:
    # What it inherited is the reader's own work, or that of a session with its own account.
    history = memory.history(other)
    work = Work(e for e in history if e.at > since and not isinstance(e, events.Inherited))
    opening = (
        f"{'Since this session last ran' if since else 'Earlier'}, {agent_name(other.agent)} "
        f"worked in this workstream, until {wording.local_time(other.last_at)}. "
        f"{wording.ending(work)}"
    )
    page = where_to_read(wiki, other)
    if room is None:
        return describe_finished(work, opening, page)
    return describe(work, opening, page, None, min(room, _MAX_DETAILED_BYTES) - 2)
