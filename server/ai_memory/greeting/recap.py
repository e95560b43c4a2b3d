"""After compaction, a session's own goal and state, which a summary tends to blur."""

from ai_memory.handoffs.text import describe
from ai_memory.recording.recording import Recording
from ai_memory.sessions.session import Session
from ai_memory.wiki.wiki import Wiki

_MAX_BYTES = 5_000
_OPENING = "This session's context was just compacted. This is where its own work stands."


def recap(recording: Recording, wiki: Wiki, session: Session, room: int) -> str:
    if session.source != "compact" or not session.last_work_at:
        return ""
    work, page = recording.work(session), where_to_read(wiki, session)
    return describe(work, _OPENING, page, None, min(room, _MAX_BYTES))


def where_to_read(wiki: Wiki, session: Session) -> str:
    """A session gets its page some seconds after its first work."""
    if session.page:
        return str(wiki.file(session.project, session.page))
    return f"memory_read_session_observations, with session_id {session.session_id}"
