"""After compaction, a session's own goal and state, which a summary tends to blur."""

from typing import TYPE_CHECKING

from ai_memory.handoffs.text import describe
from ai_memory.sessions.session import Session

if TYPE_CHECKING:
    from ai_memory.engine import Engine

_MAX_BYTES = 5_000
_OPENING = "This session's context was just compacted. This is where its own work stands."


def recap(engine: "Engine", session: Session, room: int) -> str:
    if session.source != "compact" or not session.last_work_at:
        return ""
    work, page = engine.memory.work(session), where_to_read(engine, session)
    return describe(work, _OPENING, page, None, min(room, _MAX_BYTES))


def where_to_read(engine: "Engine", session: Session) -> str:
    """A session gets its page some seconds after its first work."""
    if session.page:
        return str(engine.wiki.file(session.project, session.page))
    return f"memory_read_session_observations, with session_id {session.session_id}"
