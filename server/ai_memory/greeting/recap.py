"""After compaction, a session's own goal and state, which a summary tends to blur."""

from ai_memory.handoffs.text import describe
from ai_memory.recording.recording import Recording
from ai_memory.sessions.session import Session

_MAX_BYTES = 5_000
_OPENING = "This session's context was just compacted. This is where its own work stands."


def recap(recording: Recording, session: Session, room: int) -> str:
    if session.source != "compact" or not session.last_work_at:
        return ""
    with recording.unchanging():
        work, page = recording.work(session), where_to_read(recording, session)
        return describe(work, _OPENING, page, None, min(room, _MAX_BYTES))


def where_to_read(recording: Recording, session: Session) -> str:
    """A session gets its page some seconds after its first work, and a routed one has none here."""
    if session.page:
        return recording.where_to_read(session.key)
    return f"memory_read_session_observations, with session_id {session.session_id}"
