"""Reads the text of a query. No character has a meaning that could make it invalid."""

import re
from dataclasses import dataclass
from datetime import date

from ai_memory.search.english import FRAMING_WORDS, STOP_WORDS
from ai_memory.search.periods import Period, periods_in
from ai_memory.search.terms import compose, is_unspaced, runs, stem, terms_of

_MOST_TERMS = 64
_FRAMING_TERMS = frozenset(map(stem, FRAMING_WORDS))
_FRAMING_WEIGHT = 0.4
_CODE_SHARE = 0.85
# Nearly every page in Chinese has any one character; a pair is most often a word.
_LONE_CHARACTER_WEIGHT = 0.25
_LATEST = re.compile(
    r"\b(?:latest|newest|current(?:ly)?|right now|most recent(?:ly)?|last (?:session|time))\b", re.I
)
_QUOTED = re.compile(r'["“`]([^"“”`]+)["”`]')


@dataclass(frozen=True)
class Question:
    weights: dict[str, float]  # By term. The terms of one word add up to 1 at most.
    words: dict[str, str]  # By term: the word that it came from, for explanations.
    phrases: list[list[str]]  # Terms that are worth more in this order.
    periods: list[Period]
    wants_latest: bool


def read_question(text: str, today: date) -> Question:
    text = compose(text)
    found = [(word[start:end], terms) for word in text.split() for start, end, terms in runs(word)]
    spelled = [(word, terms) for word, terms in found if any(map(str.isalnum, word))]
    telling = [(word, terms) for word, terms in spelled if not _is_stop_word(word)]
    weights: dict[str, float] = {}
    words: dict[str, str] = {}
    for word, terms in telling or spelled or found:
        for term, share in zip(terms, _shares(word, len(terms)), strict=True):
            if term in weights or len(weights) < _MOST_TERMS:
                weights[term] = max(weights.get(term, 0), _weight(term) * share)
                words.setdefault(term, word)
    phrases = [terms_of(phrase) for phrase in dict.fromkeys(_QUOTED.findall(text) or [text])]
    phrases = [phrase for phrase in phrases if 1 < len(phrase) <= _MOST_TERMS]
    return Question(weights, words, phrases, periods_in(text, today), bool(_LATEST.search(text)))


def _is_stop_word(word: str) -> bool:
    # "IT" and "US" are names.
    return word.lower().removesuffix("'s") in STOP_WORDS and not (len(word) > 1 and word.isupper())


def _shares(word: str, terms: int) -> list[float]:
    """A word counts once, however many terms it gives. The last is the word as a whole."""
    if terms > 1 and word.isalnum() and not word.isalpha():  # The "E" of "E0382" tells little.
        return [(1 - _CODE_SHARE) / (terms - 1)] * (terms - 1) + [_CODE_SHARE]
    return [1 / terms for _ in range(terms)]


def _weight(term: str) -> float:
    if term in _FRAMING_TERMS:
        return _FRAMING_WEIGHT
    return _LONE_CHARACTER_WEIGHT if len(term) == 1 and is_unspaced(term) else 1
