"""The server's part when a run is over: fill in its sessions, close them, and link the last."""

import contextlib
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from ai_memory.sessions import events
from ai_memory.sessions.session import Session
from ai_memory.transcripts.gaps import missed
from ai_memory.transcripts.replay import replay
from ai_memory.transcripts.storing import store_session
from ai_memory.transcripts.transcript import Flaws, Transcript
from ai_memory.workstreams.store import Link, Run, Workstream, Workstreams
from ai_memory_hooks.capture.checkout import real_folder
from ai_memory_hooks.capture.choices import CHOICE_FILES
from ai_memory_hooks.capture.spool import session_key

if TYPE_CHECKING:
    from ai_memory.engine import Engine


def sessions_of(workstream: Workstream, sessions: Iterable[Session]) -> list[Session]:
    return [s for s in sessions if s.workstream == workstream.id or s.key in workstream.adopted]


def settle(
    engine: "Engine", workstream_id: str, started_at: float, transcripts: list[Transcript]
) -> None:
    """`transcripts` are the agent's in this repository that changed since the run began."""
    workstreams = Workstreams(engine.folder)
    workstream = workstreams.get(workstream_id)
    if not (run := next((r for r in workstream.runs if r.started_at == started_at), None)):
        return
    known = {s.session_id: s for s in engine.memory.sessions() if s.agent == run.agent}
    own = _session_ids(engine, workstream, run, known, transcripts)
    if _may_fill(engine, run):
        for transcript in (each for each in transcripts if each.session_id in own):
            with contextlib.suppress(OSError):  # The session is still to be closed.
                _fill(engine, workstream, run, transcript, known.get(transcript.session_id))
    sessions = [s for s in engine.memory.sessions() if s.agent == run.agent and s.session_id in own]
    for session in sessions:
        engine.memory.finalize(session)
    worked = [s.session_id for s in sessions if s.last_work_at]
    written = [each.session_id for each in reversed(transcripts) if each.session_id in own]
    with workstreams.changing(workstream_id) as workstream:
        workstream.runs = [other for other in workstream.runs if other.started_at != started_at]
        workstream.adopted += [
            s.key for s in sessions if not s.workstream and s.key not in workstream.adopted
        ]
        if last := next(chain(worked, written), None):
            workstream.links[run.agent] = Link(last, run.cwd)


def _session_ids(
    engine: "Engine",
    workstream: Workstream,
    run: Run,
    known: dict[str, Session],
    transcripts: list[Transcript],
) -> set[str]:
    def is_during(at: float) -> bool:
        return run.started_at <= at <= (run.ended_at or at)

    def restarted(session: Session) -> bool:
        history = engine.memory.history(session)
        return any(isinstance(event, events.Started) and is_during(event.at) for event in history)

    recent = [session for session in known.values() if session.last_at >= run.started_at]
    own = {session.session_id for session in sessions_of(workstream, recent)}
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


def _may_fill(engine: "Engine", run: Run) -> bool:
    """If the user's choices changed meanwhile, a gap may be a pause, and has to stay."""
    choices = (engine.folder.root / name for name in CHOICE_FILES)
    changed = any(file.exists() and file.stat().st_mtime > run.started_at for file in choices)
    return run.is_captured and not changed


def _fill(
    engine: "Engine",
    workstream: Workstream,
    run: Run,
    transcript: Transcript,
    known: Session | None,
) -> None:
    if engine.upkeep.purging.was_purged(session_key(run.agent, transcript.session_id)):
        return
    history = [e for e in (engine.memory.history(known) if known else ()) if e.at >= run.started_at]
    records = (
        record
        for record in replay(transcript, engine.folder.root, Flaws())
        if run.started_at <= record.at <= (run.ended_at or record.at)
    )
    gaps = missed(records, history, workstream.worktree)
    store_session(engine.memory, gaps, workstream=workstream.id, no_handoff=run.no_handoff)
