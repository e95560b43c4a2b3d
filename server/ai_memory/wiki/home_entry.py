"""The little that the home page needs to know of a page."""

import re
from dataclasses import dataclass

from ai_memory.wiki.page import Page

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, kw_only=True, slots=True)
class HomeEntry:
    path: str
    mtime_ns: int
    title: str
    is_chosen: bool  # Pinned, or written by hand or on request.
    is_over: bool  # It was superseded, or is a handoff that is closed.
    expires_on: str
    sessions_seen: int
    # The rest is for a session's page.
    session_id: str
    agent: str
    moment: str  # Its day first. Moments sort as text.
    outcome: str
    tasks: int
    commits: int
    last_commit: str

    @classmethod
    def of(cls, page: Page) -> "HomeEntry":
        is_outdated = _text(page, "status").lower() in ("superseded", "deprecated")
        is_closed = page.kind == "handoff" and _text(page, "state") == "closed"
        modified = f"{page.modified.astimezone():%Y-%m-%dT%H:%M}"
        return cls(
            path=page.path,
            mtime_ns=page.mtime_ns,
            title=page.title,
            is_chosen=page.pinned or not page.get("checksum"),
            is_over=bool(page.get("superseded_by")) or is_outdated or is_closed,
            expires_on=day_in(_text(page, "expires_at")),
            sessions_seen=_number(page, "sessions_seen"),
            session_id=_text(page, "session_id"),
            agent=_text(page, "agent"),
            moment=_moment(page, "last_worked") or _moment(page, "date") or modified,
            outcome=_text(page, "outcome"),
            tasks=_number(page, "tasks"),
            commits=_number(page, "commits"),
            last_commit=_text(page, "last_commit"),
        )

    def holds_on(self, day: str) -> bool:
        has_expired = bool(self.expires_on) and self.expires_on < day
        return not self.is_over and not has_expired


def day_in(text: str) -> str:
    """The day that the text begins with, or nothing."""
    found = _DAY.match(text)
    return found[0] if found else ""


def _moment(page: Page, key: str) -> str:
    return _text(page, key) if day_in(_text(page, key)) else ""


def _text(page: Page, key: str) -> str:
    return str(page.get(key) or "")[:200]


def _number(page: Page, key: str) -> int:
    value = page.get(key)
    return value if isinstance(value, int) else 0
