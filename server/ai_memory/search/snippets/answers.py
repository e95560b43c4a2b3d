"""Which sentences of a section are likeliest to answer a question.

An answer seldom repeats all of the question's words. It stands near them, more often after than
before, and most often where a request or a reply begins.
"""

import heapq
import math
import re
from bisect import bisect_left, insort
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ai_memory.search.matches import Matches
from ai_memory.search.snippets.places import offsets_in_text
from ai_memory.search.snippets.plain_text import plain
from ai_memory.search.snippets.sentences import Line, Sentence, lines_of, sentences_of

# A sentence that holds every word of the question scores 1. These are added to that.
_OPENING_BONUS = 0.4
_LIMIT_BONUS = 0.15
# In characters: how far a word's pull reaches, and how long a message's opening is.
_REACH = 400
_OUTSIDE = 0.8  # The most that a word counts for in a sentence that does not hold it.
# A line with less than this share of the best line's nearness is about something else.
_LEAST_NEARNESS = 0.5
_SHORTEST_STATEMENT = 20  # Characters. "Done." opens many a reply.
# Reasons, faults and rules mostly say what is not so, or must not be: "no", "not", "never",
# "only", "without" or "n't". It starts with a set of letters, which `re` finds quickest.
_LIMIT = re.compile(r"[NnOow](?:(?<!\w.)(?:ot?|ever|nly|ithout)|['’]t)\b")
_PHRASE = " "  # Stands for a phrase among the terms, none of which holds a space.


class Answer(NamedTuple):
    score: float
    sentence: Sentence
    text: str  # Plain.
    has_match: bool


def answers_in(
    matches: Matches, worth: dict[str, float], phrases: list[list[str]]
) -> Iterator[Answer]:
    """Best first. Few are asked for, so a line is cut into sentences only when its turn comes."""
    text, facts = matches.section.text, matches.section.facts
    words = _QuestionWords(matches, worth, phrases)
    if not words.offsets:
        return
    lines = list(lines_of(text, facts))
    if facts.is_session:
        for request, reply in _exchanges(text, lines):
            words.echo(request, reply)
    nearness = [words.nearness(line.start, line.end) for line in lines]
    # All of a knowledge page is about one thing.
    least = 0 if facts.is_knowledge else _LEAST_NEARNESS * max(nearness, default=0)
    # A line waits with the most that its sentences could score. A heap gives its least first.
    waiting: list[tuple[float, int, Line | Sentence]] = [
        (-near - _opening_bonus(line, line.start) - _LIMIT_BONUS, line.start, line)
        for line, near in zip(lines, nearness, strict=True)
        if near >= least
    ]
    heapq.heapify(waiting)
    while waiting:
        negated, _, best = heapq.heappop(waiting)
        if isinstance(best, Line):
            for sentence in sentences_of(text, best):
                score = words.nearness(sentence.start, sentence.end) + _bonus(text, best, sentence)
                heapq.heappush(waiting, (-score, sentence.start, sentence))
        elif said := plain(text[best.start : best.end]):
            yield Answer(-negated, best, said, words.are_in(best))


def _exchanges(text: str, lines: list[Line]) -> Iterator[tuple[Line, int]]:
    """The first line of each request, and where its reply begins."""
    request = None
    for line in lines:
        if line.message_start == line.start:
            request = line
        elif request and line.message_start and text[line.start] != ">":
            yield request, line.message_start
            request = None


def _bonus(text: str, line: Line, sentence: Sentence) -> float:
    if sentence.end - sentence.start < _SHORTEST_STATEMENT:
        return 0
    bonus = _opening_bonus(line, sentence.start)
    if _LIMIT.search(text, sentence.start, sentence.end):
        bonus += _LIMIT_BONUS
    return bonus


def _opening_bonus(line: Line, offset: int) -> float:
    if line.message_start is None:
        return 0
    return _OPENING_BONUS * math.exp((line.message_start - offset) / _REACH)


class _QuestionWords:
    """Where they stand in one section's text."""

    def __init__(self, matches: Matches, worth: dict[str, float], phrases: list[list[str]]) -> None:
        places = [(place, term) for place, term, _ in matches.places]
        for phrase in phrases:
            if (place := matches.find_phrase(phrase, matches.section.ends[0])) is not None:
                places.append((place, _PHRASE))
        self.offsets = offsets_in_text(matches.section, places)
        self._all = sorted(chain.from_iterable(self.offsets.values()))
        # The root, since a question's rarest word is often only the asker's way to put it.
        roots = {term: math.sqrt(value) for term, value in worth.items()}
        total = sum(roots.values())
        shares = {term: root / total for term, root in roots.items()} | {_PHRASE: 1.0}
        # With an offset beyond each end, every stretch has one before it and one after.
        self._terms = [
            (shares[term], [-math.inf, *offsets, math.inf])
            for term, offsets in self.offsets.items()
        ]

    def echo(self, request: Line, reply_start: int) -> None:
        """A reply is about its request's words, however much work came between the two."""
        for _, offsets in self._terms:
            if offsets[bisect_left(offsets, request.start)] < request.end:
                insort(offsets, reply_start)

    def nearness(self, start: int, end: int) -> float:
        total = 0.0
        for share, offsets in self._terms:
            following = bisect_left(offsets, start)
            ahead = offsets[following] - end
            if ahead < 0:
                total += share
            else:
                # An answer more often follows the words, so those still ahead count as farther.
                behind = start - offsets[following - 1]
                distance = behind if behind < 2 * ahead else 2 * ahead
                total += share * _OUTSIDE / (1 + distance / _REACH)
        return total

    def are_in(self, sentence: Sentence) -> bool:
        following = bisect_left(self._all, sentence.start)
        return following < len(self._all) and self._all[following] < sentence.end
