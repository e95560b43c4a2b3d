"""Which sessions belong to a workstream."""

from ai_memory.recording.recording import Recording
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory.workstreams.store import Workstream


def sessions_of(recording: Recording, workstream: Workstream, since: float = 0) -> list[Session]:
    """Those that have worked since then, the last active first."""
    own = recording.indexed(SessionFilter(workstream=workstream.id, worked_after=since))
    adopted = filter(None, map(recording.known, workstream.adopted))
    by_key = {each.key: each for each in (*own, *adopted) if each.last_work_at > since}
    return sorted(by_key.values(), key=lambda session: session.last_at, reverse=True)
