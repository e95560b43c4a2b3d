"""Fits sections into a byte budget, most useful first, and says what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ai_memory.common.text import size

_LEFT_OUT = "({} more left out)"


@dataclass(frozen=True)
class Item:
    """Room goes to the lowest rank first. Ties go by section."""

    text: str
    rank: float = 0
    # Longer wordings, each with the rank at which it takes the shorter one's place.
    fuller: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class HandoffSection:
    heading: str
    items: Sequence[Item]


def fit(sections: Sequence[HandoffSection], budget: int) -> str:
    offers = [
        (rank, (number, place), text)
        for number, section in enumerate(sections)
        for place, item in enumerate(section.items)
        for rank, text in ((item.rank, item.text), *item.fuller)
    ]
    kept: dict[tuple[int, int], str] = {}
    opened: set[int] = set()
    for _, spot, text in sorted(offers, key=lambda offer: offer[0]):
        number = spot[0]
        cost = _line_size(text) - _line_size(kept.get(spot, ""))
        if number not in opened:
            cost += size(f"## {sections[number].heading}\n{_LEFT_OUT.format(9999)}\n\n")
        if 0 < cost <= budget:
            budget -= cost
            kept[spot] = text
            opened.add(number)
    blocks = []
    for number in sorted(opened):
        section = sections[number]
        lines = [text for spot, text in sorted(kept.items()) if spot[0] == number]
        if missing := len(section.items) - len(lines):
            lines.append(_LEFT_OUT.format(missing))
        blocks.append("\n".join([f"## {section.heading}", *filter(None, lines)]))
    return "\n\n".join(blocks)


def _line_size(text: str) -> int:
    return size(text) + 1 if text else 0
