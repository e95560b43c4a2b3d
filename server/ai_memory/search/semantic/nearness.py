"""How close each section is to one question in meaning."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low

from ai_memory.search.documents import Section

SectionKey = tuple[str, int]  # A page's address, and the number of one of its sections.

# Cosines. Unrelated texts reach about this, so a page that shares no word needs more to be a hit.
_UNRELATED = 0.25
_MOST_NEAREST = 500


@dataclass(frozen=True)
class Nearness:
    """Empty while semantic search is off, and then adds nothing to any score."""

    # Nearest first: the cosine, and the number of words before the nearest passage.
    by_place: dict[SectionKey, tuple[float, int]] = field(default_factory=dict)

    def nearest(self) -> list[SectionKey]:
        places = [place for place, (cosine, _) in self.by_place.items() if cosine > _UNRELATED]
        return places[:_MOST_NEAREST]

    def signal(self, section: Section) -> float:
        """A section that is not embedded yet is taken to be ordinary, so it is not buried."""
        found = self.by_place.get((section.address, section.number))
        return max(0, found[0] if found else self._ordinary)

    def first_word(self, section: Section) -> int:
        return self.by_place.get((section.address, section.number), (0.0, 0))[1]

    @cached_property
    def _ordinary(self) -> float:
        return median_low([cosine for cosine, _ in self.by_place.values()] or [0])
