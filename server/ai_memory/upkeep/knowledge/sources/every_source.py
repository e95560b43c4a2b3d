"""All the evidence of one turn."""

from collections.abc import Iterator

from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.knowledge.exchange import Exchange
from ai_memory.upkeep.knowledge.sources.commands import commands_in
from ai_memory.upkeep.knowledge.sources.decisions import decisions_in
from ai_memory.upkeep.knowledge.sources.gotchas import gotchas_in
from ai_memory.upkeep.knowledge.sources.lessons import lessons_in
from ai_memory.upkeep.knowledge.sources.recorded_decisions import recorded_decisions_in
from ai_memory.upkeep.knowledge.sources.rules import rules_in


def evidence_in(exchange: Exchange) -> Iterator[Evidence]:
    rules = list(rules_in(exchange))
    yield from rules
    # "From now on let's use pnpm, because…" is one thing said, and gets one page.
    stated = [rule.quote for rule in rules if rule.weight is Weight.SURE]
    for decision in (*decisions_in(exchange), *recorded_decisions_in(exchange)):
        if not any(quote in decision.quote for quote in stated):
            yield decision
    yield from gotchas_in(exchange)
    yield from lessons_in(exchange)
    yield from commands_in(exchange)
