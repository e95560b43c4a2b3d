"""Moves records from the spool to the journal, and notices sessions that have stopped."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ai_memory.handoffs.rules import SILENCE_LIMIT
from ai_memory.projects.project import Place
from ai_memory.projects.registry import Projects
from ai_memory.projects.routing import Routing
from ai_memory.recording.between_hooks import BetweenHooks
from ai_memory.recording.handoff_changes import HandoffChanges
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions import events
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.liveness import is_running
from ai_memory.sessions.records import Record
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.checkout import Checkout
from ai_memory_hooks.capture.spool import DELIVERED, new_id
from ai_memory_hooks.errors import UserError

log = logging.getLogger(__name__)

_RECORDS_A_FLUSH = 500
_TURN_ENDS = (events.Reply, events.ApiError, events.Ended, events.Died)


class Ingest:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        changes: HandoffChanges,
        between_hooks: BetweenHooks,
        projects: Projects,
        clock: Callable[[], float],
    ) -> None:
        self._folder, self._store, self._changes = folder, store, changes
        self._between_hooks, self._projects, self._clock = between_hooks, projects, clock
        self._touched: dict[str, Session] = dict(store.sessions)
        self._turn_ended: set[str] = set()

    def catch_up(self) -> None:
        # Looked at before draining: an agent's last hooks run before it exits.
        gone = [(s, s.process) for s in self._store.live.values() if _has_died(s)]
        now = self._clock()
        self._drain()
        for session, process in gone:
            if session.is_live and session.process == process:
                self._declare_dead(session, by_silence=False)
        for session in list(self._store.live.values()):
            if not session.process and abs(now - session.last_at) >= SILENCE_LIMIT:
                self._declare_dead(session, by_silence=True)
        self.settle()

    def settle(self) -> None:
        """Open the handoffs that are now owed, and put all that was journalled on disk."""
        for session in sorted(self._touched.values(), key=lambda touched: touched.last_at):
            # The server that a session is routed to keeps its handoffs.
            has_stopped = session.is_stalled or not session.is_live
            if session.owes_handoff and has_stopped and not session.server:
                self._changes.open(session)
            elif session.key in self._turn_ended and self._may_have_changed_files(session):
                self._changes.bring_up_to_date(session, with_words=has_stopped)
            is_over = not session.is_live and not session.is_presumed_dead
            if is_over and session.key in self._turn_ended:
                self._between_hooks.bookmarks.remove(session.key)
        self._touched.clear()
        self._turn_ended.clear()
        self._changes.apply_overdue()
        self._store.journal.flush()
        self._between_hooks.bookmarks.save()

    def _may_have_changed_files(self, session: Session) -> bool:
        changes = self._store.work(session.key).changes
        return bool(session.server or changes.files or changes.writing_spans)

    def store(self, record: Record) -> bool:
        """Journal one record, and say whether it was new. `settle` must follow."""
        session = self._store.sessions.get(record.key)
        if not session and (record.subagent or record.moment == DELIVERED):
            return False  # A subagent with a session of its own leaves nothing.
        session = session or self._begin(record)
        if self._store.holds(session.key, record.id):
            return False
        if record.moment == DELIVERED:
            self.journal(
                session, events.Confirmed(id=record.id, at=record.at, handoff=record.handoff)
            )
            return True
        for event in self._between_hooks.events_up_to(session, self._fit_to_send(record, session)):
            if record.reflog_size is not None:
                self._look_for_reverts(session, event)
            if not self._store.holds(session.key, event.id):
                self.journal(session, event)
        return True

    def _look_for_reverts(self, session: Session, event: events.Event) -> None:
        """A command that passes may make a lesson of the edits before it, so those must be real."""
        if isinstance(event, events.Command) and event.outcome is events.Outcome.PASSED:
            failures = self._store.work(session.key).failures.open
            runs = invocations(event.command, event.folder)
            fixed = (each for each in failures if any(run.includes(each.run) for run in runs))
            if edits := {file for failure in fixed for file in failure.edits}:
                self._changes.checkouts.note_reverts(session, edits)

    def _fit_to_send(self, record: Record, session: Session) -> Record:
        """An agent may `cd` to a repository whose work is not for this session's server."""
        has_left = session.server and record.tool and record.worktree != session.worktree
        if has_left and Routing(self._folder).route(record.server, record.cwd) != session.server:
            hidden = {"command": "", "output": "", "paths": (), "withheld": True}
            hidden |= {"text": "", "answers": ()}
            return record.model_copy(update=hidden)
        return record

    def receive(self, key: str, header: events.Header, forwarded: Iterable[events.Event]) -> int:
        """Journal events that another machine made, and count the new. `settle` must follow."""
        self._store.append(key, header)
        session, count = self._store.sessions[key], 0
        for event in forwarded:
            if not self._store.holds(key, event.id):
                self.journal(session, event)
                count += 1
        return count

    def journal(self, session: Session, event: events.Event) -> None:
        self._changes.react(session, event)
        self._store.append(session.key, event)
        self._touched[session.key] = session
        # The checkout as it is now says nothing about a turn of long ago.
        if isinstance(event, _TURN_ENDS) and self._clock() - event.at < SILENCE_LIMIT:
            self._turn_ended.add(session.key)

    def forget(self, key: str) -> None:
        self._touched.pop(key, None)
        self._between_hooks.bookmarks.remove(key)
        self._store.erase(key)

    def end(self, session: Session) -> None:
        self.journal(session, events.Ended(id=new_id(), at=self._clock(), reason="finalized"))
        self.settle()

    def _drain(self) -> None:
        self._folder.spool.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A listing may hold a file that arrived meanwhile and miss an earlier one. A second one
        # has all that came before the newest of the first.
        newest = max(self._waiting(), default="")
        names = sorted(name for name in self._waiting() if name <= newest) if newest else []
        for start in range(0, len(names), _RECORDS_A_FLUSH):
            files = [self._folder.spool / name for name in names[start : start + _RECORDS_A_FLUSH]]
            for file in files:
                self._store_file(file)
            self._store.journal.flush()
            for file in files:
                file.unlink(missing_ok=True)

    def _waiting(self) -> list[str]:
        return [name for name in os.listdir(self._folder.spool) if not name.startswith(".")]

    def _store_file(self, file: Path) -> None:
        try:
            content = file.read_bytes()
        except OSError:
            content = b""
        try:
            record = Record.model_validate_json(content)
        except ValueError:
            return self._set_aside(file)
        try:
            self.store(record)
        except (OSError, UserError):
            raise  # The record is sound, and waits until the disk or the settings are.
        except Exception as error:
            log.error("%s could not be stored: %s", file.name, type(error).__name__)
            self._set_aside(file)
        return None

    def _set_aside(self, file: Path) -> None:
        self._folder.set_aside.mkdir(mode=0o700, exist_ok=True)
        file.replace(self._folder.set_aside / file.name)

    def _begin(self, record: Record) -> Session:
        seen = Checkout(record.worktree, record.main, is_git=True) if record.main else None
        if record.machine and record.project:
            place = Place(record.project, record.worktree, record.main, "name")
        else:
            place = self._projects.resolve(record.cwd, remember=True, checkout=seen)
        header = events.Header(
            id="session",
            at=record.at,
            agent=record.agent,
            session_id=record.session,
            project=record.project or place.project,
            worktree=place.worktree,
            workstream=record.workstream,
            leaves_handoffs=not record.no_handoff,
            server="" if record.machine else Routing(self._folder).route(record.server, record.cwd),
            origin=place.origin,
            user=record.user,
            machine=record.machine,
        )
        self._store.append(record.key, header)
        return self._store.sessions[record.key]

    def _declare_dead(self, session: Session, *, by_silence: bool) -> None:
        for event in self._between_hooks.events_since_last_hook(session, with_words=True):
            self._store.append(session.key, event)
        self.journal(session, events.Died(id=new_id(), at=self._clock(), by_silence=by_silence))


def _has_died(session: Session) -> bool:
    return session.process is not None and not is_running(session.process, session.last_at)
