"""What a starting session wants to be told. It is put together where the session's checkout is."""

from dataclasses import dataclass

from ai_memory.sessions.events import GitState
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.team_client.protocol import DEFAULT_PINNED_BYTES
from ai_memory_hooks.capture.marker import Marker
from ai_memory_hooks.capture.policy import Policy


@dataclass(frozen=True, kw_only=True)
class GreetingRequest:
    session: str
    may_claim: bool = True
    git: GitState | None = None  # Sent along by a session on another machine.
    rule_files: list[str] | None = None  # Likewise: a digest of each in its checkout.
    # These three come from the marker.
    wants_handoff: bool = True
    wants_pinned_pages: bool = True
    pinned_bytes: int = DEFAULT_PINNED_BYTES


def request_for(folder: DataFolder, session: Session, *, may_claim: bool) -> GreetingRequest:
    # Another machine's folder means nothing on this disk, even if one has its path.
    marker = None if session.machine else Policy(session.worktree, str(folder.root)).naming_marker
    if not marker:
        return GreetingRequest(session=session.key, may_claim=may_claim)
    return GreetingRequest(
        session=session.key,
        may_claim=may_claim,
        wants_handoff=marker.switch("handoff", "deliver_on_session_start", default=True),
        wants_pinned_pages=marker.switch("briefing", "inject_on_session_start", default=True),
        pinned_bytes=_pinned_bytes(marker),
    )


def _pinned_bytes(marker: Marker) -> int:
    table = marker.values.get("briefing")
    stated = str(table.get("max_chars")) if isinstance(table, dict) else ""
    return int(stated[:9]) if stated.isdecimal() else DEFAULT_PINNED_BYTES
