"""How far a page is to be trusted: its flags, and what they do to its rank."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from ai_memory.search.hit import Weight
from ai_memory.upkeep.aging.aging import Aging
from ai_memory.upkeep.extracts import Extracts
from ai_memory.upkeep.outline import Outline
from ai_memory.upkeep.review.findings import Findings, doubted

# Little more than a tie-break: any less, and questions about old work find the wrong page.
_COLD = 0.99
_STALE, _STALE_RECORD, _SUPERSEDED, _DOUBTED = 0.6, 0.9, 0.5, 0.7
_SALIENCE_EFFECT = 0.15
_MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Reliability:
    aging: Aging
    extracts: Extracts
    findings: Findings
    clock: Callable[[], float]

    def is_current(self, page: Outline) -> bool:
        return page.holds_at(self.clock()) and not self.aging.warmth(page).is_cold

    def weight(self, page: Outline, *, use_git: bool) -> Weight | None:
        """Each flag reads as the rest of a sentence that starts with "It"."""
        warmth, factors, flags = self.aging.warmth(page), {}, []
        if page.superseded:
            factors["superseded"] = _SUPERSEDED
            flags.append(f"is {page.superseded}")
        sightings = self.extracts.sightings(page.project, page.path).get(page.path, [])
        drifts = self.findings.drifts(page, sightings, use_git=use_git)
        if stale := [drift for drift in drifts if not drift.branch]:
            factors["stale"] = _STALE_RECORD if page.is_record else _STALE
            flags += (f"is stale: it {drift}" for drift in stale[:_MOST_OF_A_KIND])
        if elsewhere := [drift for drift in drifts if drift.branch]:
            factors["on another branch"] = 1
            flags += map(str, elsewhere[:_MOST_OF_A_KIND])
        if warmth.doubts:
            factors["doubted"] = _DOUBTED
            flags.append(doubted(warmth.doubts[-1]))
        # Neither side ranks lower: nothing says which is right.
        for rival in () if page.is_record else islice(self.findings.rivals(page), _MOST_OF_A_KIND):
            factors["contradicted"] = 1
            flags.append(f'is contradicted by {rival.path}: "{rival.sentence}"')
        if warmth.salience != 1:
            factors["rated by readers"] = warmth.salience**_SALIENCE_EFFECT
        if warmth.is_cold:
            factors["cold"] = _COLD
        if not factors:
            return None
        factor = round(math.prod(factors.values()), 4)
        return Weight(factor, ", ".join(factors), tuple(dict.fromkeys(flags)))
