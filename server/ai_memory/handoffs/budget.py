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


@dataclass(frozen=True)
class _Offer:
    """One wording of one item."""

    rank: float
    section: int
    item: int
    text: str


def fit(sections: Sequence[HandoffSection], budget: int) -> str:
    # For each section that got room, the wording of each of its items that did.
    kept: dict[int, dict[int, str]] = {}
    for offer in _offers(sections):
        wordings = kept.get(offer.section, {})
        cost = _line_size(offer.text) - _line_size(wordings.get(offer.item, ""))
        if not wordings:
            cost += _frame_size(sections[offer.section])
        # A wording that is no longer than the one already kept adds nothing.
        if 0 < cost <= budget:
            budget -= cost
            wordings[offer.item] = offer.text
            kept[offer.section] = wordings
    return "\n\n".join(_block(sections[number], kept[number]) for number in sorted(kept))


def _offers(sections: Sequence[HandoffSection]) -> list[_Offer]:
    offers = []
    for number, section in enumerate(sections):
        for place, item in enumerate(section.items):
            for rank, text in ((item.rank, item.text), *item.fuller):
                offers.append(_Offer(rank, number, place, text))
    return sorted(offers, key=lambda offer: offer.rank)


def _block(section: HandoffSection, wordings: dict[int, str]) -> str:
    lines = [wordings[place] for place in sorted(wordings)]
    if missing := len(section.items) - len(lines):
        lines.append(_LEFT_OUT.format(missing))
    return "\n".join([f"## {section.heading}", *filter(None, lines)])


def _frame_size(section: HandoffSection) -> int:
    """Its heading, and room to say how much was left out."""
    return size(f"## {section.heading}\n{_LEFT_OUT.format(9999)}\n\n")


def _line_size(text: str) -> int:
    return size(text) + 1 if text else 0
