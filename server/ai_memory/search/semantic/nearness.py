"""How close each section is to one question in meaning."""

from dataclasses import dataclass, field

from ai_memory.search.documents import Section

Place = tuple[str, int]  # A page's id, and the number of one of its sections.

# Cosines. Unrelated texts reach about this, so a page that shares no word needs more to be a hit.
_UNRELATED = 0.25
_MOST_NEAREST = 500
_FLOOR = 0.0


@dataclass(frozen=True)
class Nearness:
    """Empty while semantic search is off, and then adds nothing to any score."""

    # Nearest first: the cosine, and the number of words before the nearest passage.
    by_place: dict[Place, tuple[float, int]] = field(default_factory=dict)

    def nearest(self) -> list[Place]:
        places = [place for place, (cosine, _) in self.by_place.items() if cosine > _UNRELATED]
        return places[:_MOST_NEAREST]

    def signal(self, section: Section) -> float:
        return max(0, self.by_place.get((section.id, section.number), (0.0, 0))[0])

    def first_word(self, section: Section) -> int:
        return self.by_place.get((section.id, section.number), (0.0, 0))[1]
