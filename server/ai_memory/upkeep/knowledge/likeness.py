"""Whether one statement repeats another, or takes it back. In doubt, both stand."""

import re
from collections.abc import Iterable

from ai_memory.upkeep.knowledge.evidence import Evidence, Stance, Weight
from ai_memory.upkeep.matching.words import WORKFLOW, terms_in

# "Never force push" is not "never push" again, but a longer rule may gain or lose a word.
_SAME_RULE = 0.75
_SCOPE = re.compile(r"(?i)\b(?:for|in) ((?:(?! because| since| instead| so )[^,;()])+)")


def scope_of(choice: str, options: Iterable[str] = ()) -> tuple[str, ...]:
    terms = terms_in(" ".join(_SCOPE.findall(choice)))
    return tuple(sorted(set(terms) - set(terms_in(" ".join(options)))))


def repeats(rule: Evidence, other: Evidence) -> bool:
    """For two rules that have a phrase in common."""
    own, others = set(rule.terms), set(other.terms)
    if own <= others and rule.weight is not Weight.SURE:
        return True
    shorter, longer = sorted((own, others), key=len)
    return shorter <= longer and len(shorter) >= _SAME_RULE * len(longer)


def takes_back(later: Evidence, earlier: Evidence) -> bool:
    """For evidence that overrules one of the other's claims."""
    own, others = set(later.terms), set(earlier.terms)
    if later.stance is Stance.RETRACTS:
        # "The rule about tests" could be any of several.
        is_vague = len(own) == 1 and own <= WORKFLOW
        return own == others if is_vague else own <= others
    if Stance.CHOOSES in (later.stance, earlier.stance):
        return not (later.scope and earlier.scope and set(later.scope).isdisjoint(earlier.scope))
    if later.stance is earlier.stance:
        rejected = set(terms_in(later.rejected))
        is_replaced = bool(rejected) and rejected <= others <= own | rejected
        return is_replaced and later.stance is Stance.ASKS
    if later.stance is Stance.FORBIDS:
        return own <= others
    # A ban is lifted only in its own words: "push to main" says nothing of a forced push.
    has_a_condition = re.match(r"(?i)before|if|when", later.title)
    return others <= own and len(own - others) <= 1 and not has_a_condition
