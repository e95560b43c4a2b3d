"""Picks out of a replayed transcript what a session's hooks did not record."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from ai_memory.sessions import events
from ai_memory.sessions.events import Event, Observation
from ai_memory.sessions.records import Record, to_event

_TURN_ENDS = (events.Reply, events.ApiError, events.Interrupted)


def missed(records: Iterable[Record], history: list[Event], worktree: str) -> Iterator[Record]:
    """All that follows the hooks' last event, and of what precedes it, what can be told late.

    The journal only grows at its end. An edit, or a command that was never run again, means the
    same there. An older prompt or test run would pass for the latest.
    """
    seen = [
        event
        for event in history
        if isinstance(event, Observation)
        and not isinstance(event, events.Started | events.Ended)
        and not event.subagent
    ]
    heard = [event for event in seen if not event.read_later]
    unmatched = Counter(map(_likeness, seen))
    last_at = max((event.at for event in heard), default=0)
    is_turn_over = bool(heard) and isinstance(heard[-1], _TURN_ENDS)
    for record in records:
        event = to_event(record, worktree)
        likeness = _likeness(event)
        if unmatched[likeness]:
            unmatched[likeness] -= 1
        elif record.at > last_at:
            if not (is_turn_over and isinstance(event, _TURN_ENDS)):
                yield record
            is_turn_over = isinstance(event, _TURN_ENDS)
        elif isinstance(event, events.Edit | events.Command) and likeness not in unmatched:
            yield record.model_copy(update={"at": last_at})


def _likeness(event: Event) -> Hashable:
    """Agents word a prompt or a reply differently for hooks, so those are only counted."""
    match event:
        case events.Command():
            return event.kind, event.command
        case events.Edit():
            return event.kind, frozenset(event.paths)
        case events.Said():
            return event.kind, event.text
    return event.kind
