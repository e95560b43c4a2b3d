"""The little that upkeep needs to know of every page."""

from typing import NamedTuple

from ai_memory.project import Project
from ai_memory.search.facts import PageFacts
from ai_memory.wiki.page import Page

# Front matter that a review writes.
SUPERSEDED_BY, STATUS, DISMISSED, REVIEWED_AT = (
    "superseded_by",
    "status",
    "dismissed",
    "reviewed_at",
)
# Pages that tell what happened. They cannot contradict or repeat each other.
_RECORDS = ("session", "handoff", "lesson", "digest")


class Outline(NamedTuple):
    project: Project
    path: str
    title: str
    kind: str
    tier: str
    pinned: bool
    version: str
    written_at: float
    expires: float | None
    superseded: str  # The flag that says so, or nothing.
    dismissed: str  # Ids of findings, with spaces between them.

    @classmethod
    def of(cls, page: Page) -> "Outline":
        facts, dismissed = PageFacts.of(page), page.get(DISMISSED) or []
        # A session's file may be rewritten or copied long after the session.
        is_dated = page.tier == "episodic"
        return cls(
            page.project,
            page.path,
            facts.title,
            facts.kind,
            facts.tier,
            facts.pinned,
            page.version,
            facts.moment.timestamp() if is_dated else page.mtime_ns / 1e9,
            facts.expires,
            _superseded(page),
            " ".join(map(str, dismissed)) if isinstance(dismissed, list) else str(dismissed),
        )

    @property
    def is_record(self) -> bool:
        return self.kind in _RECORDS or self.tier == "episodic"

    def holds_at(self, now: float) -> bool:
        return not self.superseded and (self.expires is None or self.expires > now)


def _superseded(page: Page) -> str:
    if later := page.get(SUPERSEDED_BY):
        return f"superseded by {' '.join(str(later).split())[:200]}"
    status = str(page.get(STATUS)).lower()
    return status if status in ("superseded", "deprecated") else ""
