"""Upkeep as the rest of the product sees it. Safe to call from any thread."""

from collections.abc import Callable

from ai_memory.search.facts import PageFacts
from ai_memory.wiki.page import Page


class Upkeep:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock

    def is_briefable(self, page: Page) -> bool:
        """Whether a starting session should hear of the page. Runs no git and reads no page."""
        expires = PageFacts.of(page).expires
        return not page.get("superseded_by") and (expires is None or expires > self._clock())

    def flags(self, page: Page) -> list[str]:
        """Short reasons to doubt the page. Runs no git and reads no page."""
        return [f"superseded by {later}"] if (later := page.get("superseded_by")) else []
