"""Journals a session that is known only from its transcript."""

from collections.abc import Iterator
from itertools import islice

from ai_memory.recording.recording import Recording
from ai_memory.sessions.records import Record
from ai_memory_hooks.agents.profile import Moment

# Start hooks wait while a batch is stored, and a batch is all of a transcript that is in memory.
_RECORDS_A_BATCH = 500


def store_session(
    recording: Recording, records: Iterator[Record], *, no_handoff: bool, workstream: str = ""
) -> int:
    """Journal one session's records and its end, and return how many of them were new."""
    marks = {"no_handoff": no_handoff, "workstream": workstream}
    new, batch = 0, list(islice(records, _RECORDS_A_BATCH))
    while batch:
        following = list(islice(records, _RECORDS_A_BATCH))
        ending = [] if following else [_end_after(batch[-1])]
        stored = recording.store([record.model_copy(update=marks) for record in batch + ending])
        new, batch = new + sum(stored[: len(batch)]), following
    return new


def _end_after(last: Record) -> Record:
    """Transcripts do not record that a session ended."""
    same = last.model_dump(include={"at", "agent", "session", "cwd"})
    return Record(**same, id=f"{last.id}-end", moment=Moment.END, reason="transcript")
