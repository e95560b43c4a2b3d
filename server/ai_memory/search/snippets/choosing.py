"""Gives each hit its snippet. The best hits share their room, and it goes to the best sentences."""

import heapq
from collections.abc import Iterator
from itertools import tee

from ai_memory.search.documents import Section
from ai_memory.search.ranking import Ranked, Ranking
from ai_memory.search.semantic.nearness import Nearness
from ai_memory.search.snippets.answers import Answer, answers_in
from ai_memory.search.snippets.places import offsets_in_text
from ai_memory.search.snippets.snippet import Snippet, room_for, short_snippet

_BEST_HITS = 3
_SHARED_BYTES = 1_488  # 1,500, less the marks at each snippet's ends.
_RANK_PENALTY = 0.12  # Taken from a sentence's score for each hit above its own.
_KNOWLEDGE_BONUS = 0.5  # For a knowledge page that holds all of the question.
_MOST_MISFITS = 4  # So many sentences that do not fit, and the room counts as full.


def snippets_for(pages: list[Ranked], ranking: Ranking, nearness: Nearness) -> list[str]:
    long = _long_snippets(pages[:_BEST_HITS], ranking)
    texts = []
    for rank, page in enumerate(pages):
        if rank in long:
            texts.append(long[rank].text)
        else:
            offset = _start_of_short_snippet(page, ranking, nearness)
            texts.append(short_snippet(page.section, offset).text)
    return texts


def _long_snippets(pages: list[Ranked], ranking: Ranking) -> dict[int, Snippet]:
    """By rank. A page whose text holds none of the words gets none."""
    snippets: dict[int, Snippet] = {}
    shown = _Shown()
    offers = []
    worth, phrases = ranking.passage_worth, ranking.question.phrases
    for rank, page in enumerate(pages):
        answers, answers_again = tee(answers_in(page.matches, worth, phrases))
        if first := _first_answer(answers, shown):
            snippets[rank] = Snippet(page.section)
            shown.add(first, snippets[rank])
            offers.append(_offers(answers_again, page, rank))
    room = _SHARED_BYTES * len(snippets) // max(len(pages), 1)
    misfits = 0
    for _, rank, answer in heapq.merge(*offers, key=lambda offer: offer[:2]):
        if shown.has(answer.text):
            continue
        if shown.size + room_for(answer.text) <= room:
            shown.add(answer, snippets[rank])
        elif (misfits := misfits + 1) == _MOST_MISFITS:
            break
    return snippets


def _first_answer(answers: Iterator[Answer], shown: "_Shown") -> Answer | None:
    """One that shows why the page was found, and is new. Failing that, one that is either."""
    new = repeated = None
    for answer in answers:
        if shown.has(answer.text):
            repeated = repeated or answer
        elif answer.has_match:
            return answer
        else:
            new = new or answer
    return new or repeated


def _offers(
    answers: Iterator[Answer], page: Ranked, rank: int
) -> Iterator[tuple[float, int, Answer]]:
    """Each with its cost. The best costs least, since `heapq.merge` needs a rising order."""
    cost = _RANK_PENALTY * rank - _KNOWLEDGE_BONUS * page.signals.get("knowledge", 0)
    for answer in answers:
        yield cost - answer.score, rank, answer


def _start_of_short_snippet(page: Ranked, ranking: Ranking, nearness: Nearness) -> int:
    section = page.section
    if match := ranking.focus(page):
        _, term = match
        return offsets_in_text(section, [match])[term][0]
    if word := nearness.first_word(section):
        rest = "".join(section.text.split(None, word)[word:])
        return len(section.text) - len(rest) if rest else 0
    return _first_request(section)


def _first_request(section: Section) -> int:
    """It says what a session was about. Any other page says so at its top."""
    if not section.facts.is_session:
        return 0
    return section.text.find("\n>") + 1


class _Shown:
    """The sentences that the snippets hold so far. Pages quote each other, and replies repeat."""

    def __init__(self) -> None:
        self.size = 0
        self._text = ""

    def add(self, answer: Answer, snippet: Snippet) -> None:
        snippet.add(answer.sentence, answer.text)
        self.size += room_for(answer.text)
        self._text += f" {answer.text.casefold()}"

    def has(self, sentence: str) -> bool:
        return f" {sentence.casefold().rstrip('.:')}" in self._text
