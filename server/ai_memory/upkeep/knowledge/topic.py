"""All the evidence about one thing, and whether that is enough for a page."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.words import subject_terms_in, terms_in

# Sessions in which an instruction must come up, if it is worded differently each time.
_SESSIONS_FOR_A_HABIT = 3
_SAME_WORDING = 0.6
_MOST_COMPARED = 20


@dataclass(frozen=True)
class Topic:
    id: str
    keys: tuple[str, ...]
    evidence: list[Evidence]  # Oldest first, and never empty.

    @property
    def kind(self) -> Kind:
        return self.headline.kind

    @cached_property
    def sessions(self) -> int:
        return _sessions_of(self.evidence)

    @cached_property
    def firm(self) -> list[Evidence]:
        return [each for each in self.evidence if each.weight is not Weight.ECHO]

    @property
    def is_sure(self) -> bool:
        if self._has(Weight.SURE):
            return True
        if not self.firm or self.sessions < 2:
            return False
        return self.kind is not Kind.RULE or self._has(Weight.LIKELY) or self._is_a_habit

    @property
    def is_likely(self) -> bool:
        return self._has(Weight.LIKELY) and not self.is_sure

    @cached_property
    def headline(self) -> Evidence:
        """The piece that the page is built on. Among equals, the newest."""
        newest_first = self.firm[::-1] or self.evidence[::-1]
        sure = [each for each in newest_first if each.weight is Weight.SURE]
        if newest_first[0].kind is Kind.RULE and not sure:
            return _plainest(newest_first[:_MOST_COMPARED])
        return max(sure or newest_first, key=_completeness)

    def _has(self, weight: Weight) -> bool:
        return any(each.weight is weight for each in self.evidence)

    @property
    def _is_a_habit(self) -> bool:
        if self.sessions >= _SESSIONS_FOR_A_HABIT and _sessions_of(self.firm) >= 2:
            return True
        pairs = product(self.firm[-_MOST_COMPARED:], self.evidence[-_MOST_COMPARED:])
        return any(
            firm.is_emphatic or _likeness(firm, other) >= _SAME_WORDING
            for firm, other in pairs
            if _sessions_of([firm, other]) == 2
        )


def _sessions_of(evidence: list[Evidence]) -> int:
    """A session that was forked from another has a copy of its events, which is no repeat."""
    return len(set({each.at: each.session for each in evidence}.values()))


def _completeness(evidence: Evidence) -> tuple[bool, bool, int]:
    """A remedy matters most, and then a reason that is about this very error."""
    if evidence.kind is not Kind.LESSON:
        return True, True, 0
    is_explained = bool(evidence.reason)
    if evidence.worked or evidence.worked_after:
        return True, is_explained, 1
    if evidence.files:
        return True, is_explained, 0
    about = subject_terms_in(evidence.title)
    return False, is_explained, len(about & subject_terms_in(evidence.reason))


def _plainest(rules: list[Evidence]) -> Evidence:
    """The wording with the least of any one task in it. Among equals, the most used."""
    times = Counter(rule.title for rule in rules)
    return min(rules, key=lambda r: (len(terms_in(r.title)), -times[r.title], len(r.title)))


def _likeness(one: Evidence, other: Evidence) -> float:
    own, others = set(terms_in(one.title)), set(terms_in(other.title))
    return len(own & others) / max(len(own | others), 1)
