"""Turns places in a section's terms into offsets in its text."""

from collections.abc import Iterable

from ai_memory.search.documents import Section
from ai_memory.search.terms import is_unspaced


def offsets_in_text(section: Section, places: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    """By term, in order. A place is an offset in the terms, and the term that stands there."""
    text, offsets = section.text, dict[str, list[int]]()
    rest, passed = text.lstrip(), section.ends[0]
    for place, term in sorted(places):
        if not section.ends[0] <= place < section.ends[-1]:
            continue  # It is in a label or a file's name.
        # The terms have a line for each word of the text.
        if words := section.terms.count("\n", passed, place):
            rest = rest.split(None, words)[-1]
        passed = place
        offset = len(text) - len(rest)
        earlier = offsets.setdefault(term, [])
        if not term.isascii() and is_unspaced(term):
            # Without spaces, one word can be a whole paragraph.
            after = max(offset, earlier[-1] + 1) if earlier else offset
            offset = max(offset, text.find(term, after))
        earlier.append(offset)
    return offsets
