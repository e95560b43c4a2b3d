"""Where the terms of a question stand in a snippet."""

from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate

from ai_memory.search.terms import compose, offsets_of, runs, term_text

Span = tuple[int, int]


def highlights(snippet: str, terms: Collection[str]) -> list[Span]:
    """The snippet's words must stand one space apart."""
    words, lines = snippet.split(), term_text(snippet)
    lengths = [0, *accumulate(map(len, words))]
    spans: list[Span] = []
    for number in sorted({lines.count("\n", 0, at) for t in terms for at in offsets_of(t, lines)}):
        offset = lengths[number] + number
        for start, end, found in _runs(words[number]):
            if any(term in terms for term in found):
                joins_last = spans and spans[-1][1] >= offset + start
                spans.append((spans.pop()[0] if joins_last else offset + start, offset + end))
    return spans


@lru_cache(maxsize=256)  # The hits of one search mark the same few words.
def _runs(word: str) -> list[tuple[int, int, list[str]]]:
    composed = compose(word)
    if len(composed) == len(word):
        return list(runs(composed))
    # The offsets of its runs would not fit the word.
    return [(0, len(word), term_text(word).split())]
