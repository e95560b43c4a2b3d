"""The server's part when a run is over: fill in its sessions, close them, and link the last."""

import contextlib
from collections.abc import Callable
from itertools import chain

from ai_memory.recording.recording import Recording
from ai_memory.recording.whole_session import store_session
from ai_memory.sessions import events
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.transcripts.gaps import missed
from ai_memory.transcripts.replay import replay
from ai_memory.transcripts.transcript import PassedOver, Transcript
from ai_memory.workstreams.store import NativeSession, Run, Workstream, Workstreams
from ai_memory_hooks.capture.checkout import real_folder
from ai_memory_hooks.capture.choices import CHOICE_FILES
from ai_memory_hooks.capture.spool import session_key


def settle(
    folder: DataFolder,
    recording: Recording,
    workstream_id: str,
    started_at: float,
    transcripts: list[Transcript],
    was_purged: Callable[[str], bool],
) -> None:
    """`transcripts` are the agent's in this repository that changed since the run began."""
    workstreams = Workstreams(folder)
    workstream = workstreams.get(workstream_id)
    if not (run := next((r for r in workstream.runs if r.started_at == started_at), None)):
        return
    known = _sessions_of_run(recording, run, transcripts)
    own = _session_ids(recording, workstream, run, known, transcripts)
    if _may_fill(folder, run):
        for transcript in (each for each in transcripts if each.session_id in own):
            if was_purged(session_key(run.agent, transcript.session_id)):
                continue
            with contextlib.suppress(OSError):  # The session is still to be closed.
                _fill(
                    folder, recording, workstream, run, transcript, known.get(transcript.session_id)
                )
    sessions = [
        s for s in _sessions_of_run(recording, run, transcripts).values() if s.session_id in own
    ]
    for session in sessions:
        recording.finalize(session)
    worked = [s.session_id for s in sessions if s.last_work_at]
    written = [each.session_id for each in reversed(transcripts) if each.session_id in own]
    with workstreams.changing(workstream_id) as workstream:
        workstream.runs = [other for other in workstream.runs if other.started_at != started_at]
        workstream.adopted += [
            s.key for s in sessions if not s.workstream and s.key not in workstream.adopted
        ]
        if last := next(chain(worked, written), None):
            workstream.links[run.agent] = NativeSession(last, run.cwd)


def _sessions_of_run(
    recording: Recording, run: Run, transcripts: list[Transcript]
) -> dict[str, Session]:
    """By the agent's own id, all that could be this run's. The last active first."""
    found = recording.matching(SessionFilter(agent=run.agent, active_since=run.started_at))
    named = filter(None, [run.resumed, *(transcript.session_id for transcript in transcripts)])
    found += filter(None, (recording.known(session_key(run.agent, each)) for each in named))
    return {session.session_id: session for session in found}


def _session_ids(
    recording: Recording,
    workstream: Workstream,
    run: Run,
    known: dict[str, Session],
    transcripts: list[Transcript],
) -> set[str]:
    def is_during(at: float) -> bool:
        return run.started_at <= at <= (run.ended_at or at)

    def restarted(session: Session) -> bool:
        history = recording.history(session)
        return any(isinstance(event, events.Started) and is_during(event.at) for event in history)

    recent = [session for session in known.values() if session.last_at >= run.started_at]
    own = {session.session_id for session in filter(workstream.owns, recent)}
    if own := own | ({run.resumed} if run.resumed else set()):
        return own
    # No hook named the workstream. Either the user resumed a session from outside it, or no hook
    # ran. Another agent may be at work in the same folder, so only a sole candidate is taken.
    candidates = [
        s.session_id
        for s in recent
        if s.worktree == workstream.worktree and s.started_at < run.started_at and not s.workstream
        if not (s.is_live and s.process) and restarted(s)
    ] or [
        t.session_id
        for t in transcripts
        if t.session_id not in known and is_during(t.started_at) and real_folder(t.cwd) == run.cwd
    ]
    return set(candidates) if len(candidates) == 1 else set()


def _may_fill(folder: DataFolder, run: Run) -> bool:
    """If the user's choices changed meanwhile, a gap may be a pause, and has to stay."""
    choices = (folder.root / name for name in CHOICE_FILES)
    changed = any(file.exists() and file.stat().st_mtime > run.started_at for file in choices)
    return run.is_captured and not changed


def _fill(
    folder: DataFolder,
    recording: Recording,
    workstream: Workstream,
    run: Run,
    transcript: Transcript,
    known: Session | None,
) -> None:
    history = [e for e in (recording.history(known) if known else ()) if e.at >= run.started_at]
    records = (
        record
        for record in replay(transcript, folder.root, PassedOver())
        if run.started_at <= record.at <= (run.ended_at or record.at)
    )
    gaps = missed(records, history, workstream.worktree)
    store_session(recording, gaps, workstream=workstream.id, no_handoff=run.no_handoff)
