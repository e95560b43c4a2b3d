"""Journals the sessions that ended before hooks were there to record them."""

from collections.abc import Iterator

from ai_memory.bootstrap.already_read import AlreadyRead
from ai_memory.contract.bring_in import TranscriptOutcome
from ai_memory.recording.recording import Recording
from ai_memory.recording.whole_session import store_session
from ai_memory.sessions.events import Observation
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.transcripts.admitting import ID_PREFIX
from ai_memory.transcripts.replay import replay
from ai_memory.transcripts.transcript import PassedOver, Transcript
from ai_memory.upkeep.purge.purging import Purging
from ai_memory_hooks.capture.spool import session_key


def import_sessions(
    folder: DataFolder,
    recording: Recording,
    purging: Purging,
    transcripts: list[Transcript],
    *,
    dry_run: bool,
    force: bool,
) -> Iterator[TranscriptOutcome]:
    """Outcomes: new, updated, unchanged, recorded (by hooks), purged, empty and unreadable."""
    read = AlreadyRead(folder)
    for transcript in transcripts:
        key, passed_over = session_key(transcript.agent, transcript.session_id), PassedOver()
        version, session = f"{transcript.size} {transcript.changed_at}", recording.find(key)
        warning = ""
        if purging.was_purged(key):
            outcome = "purged"
        elif not force and read.is_done(key, version):
            outcome = "unchanged"
        elif session and _has_hook_events(recording, session):
            outcome = "recorded"
        else:
            try:
                outcome = _import(
                    folder, recording, transcript, session, passed_over, dry_run=dry_run
                )
            except OSError as error:
                outcome, warning = "unreadable", f"{transcript.path}: {error.strerror}."
        if phrase := passed_over.describe():
            warning = f"{transcript.path} has {phrase}. The rest was read."
        if not dry_run and outcome in ("new", "updated", "unchanged", "recorded"):
            read.note(key, version)
        yield {
            "agent": transcript.agent,
            "session_id": transcript.session_id,
            "outcome": outcome,
            "warning": warning,
        }


def _has_hook_events(recording: Recording, session: Session) -> bool:
    """Then what its journal lacks may have been left out on purpose, during a pause."""
    observed = (e for e in recording.history(session) if isinstance(e, Observation))
    return bool(session.workstream) or any(not e.id.startswith(ID_PREFIX) for e in observed)


def _import(
    folder: DataFolder,
    recording: Recording,
    transcript: Transcript,
    session: Session | None,
    passed_over: PassedOver,
    *,
    dry_run: bool,
) -> str:
    records = replay(transcript, folder.root, passed_over)
    if session:
        # The journal only grows at its end, where an earlier step would pass for the latest.
        records = (record for record in records if record.at >= session.last_at)
    if dry_run:
        held = {event.id for event in recording.history(session)} if session else set()
        new = sum(record.id not in held for record in records)
    else:
        new = store_session(recording, records, no_handoff=True)
    if session:
        return "updated" if new else "unchanged"
    return "new" if new else "empty"
