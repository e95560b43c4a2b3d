"""Reads on in a session's journal, from a few turns before where it stopped."""

from dataclasses import replace

from ai_memory.sessions.events import Event
from ai_memory.sessions.journal import Journal
from ai_memory.sessions.session import Session
from ai_memory.upkeep.knowledge.evidence import Evidence
from ai_memory.upkeep.knowledge.evidence_store import Bookmark
from ai_memory.upkeep.knowledge.exchange import exchanges_in
from ai_memory.upkeep.knowledge.sources.every_source import evidence_in

# A turn's evidence depends on the two turns after it, and on the two before.
_UNSETTLED_TURNS = 3
_TURNS_OF_CONTEXT = 2


def read_on(
    journal: Journal, session: Session, old: Bookmark
) -> tuple[Bookmark, list[tuple[int, Evidence]]]:
    """The evidence from `old.unsettled` on, each piece with the offset of its turn."""
    history: list[Event] = []
    offsets, offset = {}, old.context
    size = journal.size(session.key)
    for event, end in journal.read_with_offsets(session.key, old.context):
        history.append(event)
        offsets[event.id], offset = offset, end
    exchanges = exchanges_in(history)
    starts = [offsets[each.first.id] for each in exchanges] or [0]
    found = [
        (start, replace(evidence, session=session.key, agent=session.agent))
        for start, exchange in zip(starts, exchanges, strict=False)
        if start >= old.unsettled
        for evidence in evidence_in(exchange)
    ]
    context = starts[-_UNSETTLED_TURNS - _TURNS_OF_CONTEXT :][0]
    unsettled = max(starts[-_UNSETTLED_TURNS:][0], old.unsettled)
    return Bookmark(session.project, size, context, unsettled), found
