"""The words of a page that best show why it was found."""

import re
from bisect import bisect
from collections.abc import Collection
from itertools import accumulate

from ai_memory.search.terms import compose, offsets_of, runs, term_text

_CHARACTERS = 260
_WORDS = 60
_FEWEST_WORDS = 30
_LEAD_WORDS = 5
_LEAD_CHARACTERS = 60
# Markdown's marks, and control codes: text comes from agents' tools, and is printed to terminals.
_NOT_PLAIN = re.compile(r"\*\*|```\w*|`| (?:#+|>+|-{3,})(?= )|\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")

Span = tuple[int, int]


def snippet(text: str, first_word: int, terms: Collection[str]) -> tuple[str, list[Span]]:
    """Plain text from a little before `first_word`, and where the terms are in it."""
    words = text.split(None, first_word + _WORDS + 1)
    # Near the end of a page, more of what comes before fills the room.
    start = max(0, min(first_word - _LEAD_WORDS, len(words) - _FEWEST_WORDS))
    # Text without spaces has words as long as paragraphs, and few of those are needed.
    lead = _plain(_filling(words[start:first_word][::-1])[::-1])
    rest = _plain(
        [*words[first_word : first_word + 1], *_filling(words[first_word + 1 :][:_WORDS])]
    )
    shown = " ".join(lead + rest)
    spans = _highlights(lead + rest, terms)
    focus = len(" ".join(lead))
    focus = next((at for at, _ in spans if focus <= at <= focus + len("".join(rest[:1]))), focus)
    cut = max(0, min(focus - _LEAD_CHARACTERS, len(shown) - _CHARACTERS))
    if cut and (space := shown.find(" ", cut - 1, cut + 20)) > 0:
        cut = space + 1
    end = cut + _CHARACTERS
    if len(shown) > end and (space := shown.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    before = "… " if start or cut else ""
    after = " …" if len(shown) > end or len(words) > first_word + _WORDS + 1 else ""
    shift = len(before) - cut
    spans = [(a + shift, min(b, end) + shift) for a, b in spans if cut <= a < end]
    return before + shown[cut:end] + after, spans


def _filling(words: list[str]) -> list[str]:
    return words[: bisect(list(accumulate(map(len, words))), _CHARACTERS) + 1]


def _plain(words: list[str]) -> list[str]:
    return _NOT_PLAIN.sub("", f" {' '.join(words)} ").split()


def _highlights(words: list[str], terms: Collection[str]) -> list[Span]:
    lines = term_text(" ".join(words))
    lengths = [0, *accumulate(map(len, words))]
    spans: list[Span] = []
    for number in sorted({lines.count("\n", 0, at) for t in terms for at in offsets_of(t, lines)}):
        offset = lengths[number] + number
        for start, end, found in _runs(words[number]):
            if any(term in terms for term in found):
                joins_last = spans and spans[-1][1] >= offset + start
                spans.append((spans.pop()[0] if joins_last else offset + start, offset + end))
    return spans


def _runs(word: str) -> list[tuple[int, int, list[str]]]:
    composed = compose(word)
    if len(composed) == len(word):
        return list(runs(composed))
    # The offsets of its runs would not fit the word.
    return [(0, len(word), term_text(word).split())]
