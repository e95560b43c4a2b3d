"""The words of a page that best show why it was found."""

import re
from collections.abc import Collection

from ai_memory.search.terms import compose, runs, terms_of

_CHARACTERS = 260
_LEAD_WORDS = 5
_LEAD_CHARACTERS = 60
_MARKUP = re.compile(r"^(?:#+|>+|```\w*|-{3,})$|^\*\*|\*\*(?=\W*$)|`")
# Text comes from agents' tools, and a snippet is printed to terminals.
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")

Span = tuple[int, int]


def snippet(text: str, first_word: int, terms: Collection[str]) -> tuple[str, list[Span]]:
    """Plain text from a little before `first_word`, and where the terms are in it."""
    start = max(0, first_word - _LEAD_WORDS)
    words = text.split(None, start + _CHARACTERS // 3)[start:]
    shown, spans, focus = "… " if start else "", [], None
    for number, word in enumerate(words[: _CHARACTERS // 3], start):
        if focus is not None and len(shown) > focus + _CHARACTERS:
            break
        matches = any(term in terms for term in terms_of(word))
        if not word.isalnum():
            word = _CONTROLS.sub("", _MARKUP.sub("", word))
        found = _highlights(word, terms, len(shown)) if matches else []
        if number == first_word:
            focus = found[0][0] if found else len(shown)
        spans += found
        shown += word + " " if word else ""
    # Text without spaces is one long word, so the cut is made again by characters.
    cut = max(0, (focus or 0) - _LEAD_CHARACTERS)
    shown, lead = shown.rstrip(), "…" if cut else ""
    end = cut + _CHARACTERS
    if len(shown) > end and (space := shown.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    tail = " …" if len(shown) > end or len(words) > _CHARACTERS // 3 else ""
    shift = len(lead) - cut
    spans = [(a + shift, min(b, end) + shift) for a, b in spans if cut <= a < end]
    return lead + shown[cut:end] + tail, spans


def _highlights(word: str, terms: Collection[str], offset: int) -> list[Span]:
    if len(composed := compose(word)) != len(word):  # Its offsets would not fit the word.
        return [(offset, offset + len(word))]
    spans: list[Span] = []
    for start, end, found in runs(composed):
        if any(term in terms for term in found):
            if spans and spans[-1][1] >= offset + start:
                start = spans.pop()[0] - offset
            spans.append((offset + start, offset + end))
    return spans
