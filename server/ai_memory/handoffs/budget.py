"""Fits sections into a byte budget, most useful first, and says what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ai_memory.text import size

_LEFT_OUT = "({} more left out)"


@dataclass(frozen=True)
class Item:
    text: str
    # Every item of rank 0 is placed before any of rank 1, and so on. Ties go by section.
    rank: int = 0


@dataclass(frozen=True)
class Section:
    heading: str
    items: Sequence[Item]
    skipped: int = 0  # Items that were not worth offering, whatever the room.


def fit(sections: Sequence[Section], budget: int) -> str:
    sections = [section for section in sections if section.items]
    room = budget - sum(size(f"## {s.heading}\n{_LEFT_OUT.format(99999)}\n\n") for s in sections)
    places = [(n, m) for n, section in enumerate(sections) for m in range(len(section.items))]
    kept = set()
    for n, m in sorted(places, key=lambda place: sections[place[0]].items[place[1]].rank):
        if (cost := size(sections[n].items[m].text) + 1) <= room:
            room -= cost
            kept.add((n, m))
    blocks = []
    for n, section in enumerate(sections):
        lines = [item.text for m, item in enumerate(section.items) if (n, m) in kept]
        if missing := section.skipped + len(section.items) - len(lines):
            lines.append(_LEFT_OUT.format(missing))
        blocks.append("\n".join([f"## {section.heading}", *lines]))
    return "\n\n".join(blocks)
