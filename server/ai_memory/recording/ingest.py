"""Turns a hook's record into events in the journal."""

from collections.abc import Iterable

from ai_memory.projects.project import Place
from ai_memory.projects.registry import Projects
from ai_memory.projects.routing import Routing
from ai_memory.recording.between_hooks import BetweenHooks, Gap
from ai_memory.recording.git.questions import GitQuestions
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.recording.wrap_up import WrapUp
from ai_memory.sessions import events
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.commits import Commits
from ai_memory.sessions.records import Record, to_event
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.checkout import Checkout
from ai_memory_hooks.capture.spool import DELIVERED


class Ingest:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        wrap_up: WrapUp,
        between_hooks: BetweenHooks,
        git: GitQuestions,
        projects: Projects,
    ) -> None:
        self._folder, self._store, self._wrap_up = folder, store, wrap_up
        self._between_hooks, self._git, self._projects = between_hooks, git, projects
        self._checked_for_reverts: set[str] = set()  # Ids of records that still wait.

    def store_spooled(self, record: Record) -> bool:
        """False if it has to wait for git, and must be given again in a later round."""
        if not (session := self._session_if_new(record)):
            return True
        if record.moment == DELIVERED:
            self._confirm(session, record)
            return True
        record = self._fit_to_send(record, session)
        if not self._has_looked_for_reverts(session, record):
            return False
        gap = self._between_hooks.gap_before(session, record)
        if (commits := self._git.commits(session, gap)) is None:
            return False
        self._journal(session, record, gap, commits)
        self._checked_for_reverts.discard(record.id)
        return True

    def store_posted(self, record: Record) -> bool:
        """Say whether it was new. Such a record knows of no reflog, and so never waits for git."""
        if not (session := self._session_if_new(record)):
            return False
        if record.moment == DELIVERED:
            self._confirm(session, record)
            return True
        record = self._fit_to_send(record, session)
        self._journal(session, record, self._between_hooks.gap_before(session, record), {})
        return True

    def receive(self, key: str, header: events.Header, forwarded: Iterable[events.Event]) -> int:
        """Journal events that another machine made, and count the new."""
        session = self._store.begin(key, header)
        self._store.read_around(session)
        return self._wrap_up.journal_new(session, list(forwarded))

    def _session_if_new(self, record: Record) -> Session | None:
        """None for a record that is in the journal already, or does not belong there."""
        session = self._store.find(record.key)
        if not session and (record.subagent or record.moment == DELIVERED):
            return None  # A subagent with a session of its own leaves nothing.
        session = session or self._store.begin(record.key, self._header(record))
        self._store.read_around(session)
        return None if self._store.holds(session.key, record.id) else session

    def _confirm(self, session: Session, record: Record) -> None:
        confirmed = events.Confirmed(id=record.id, at=record.at, handoff=record.handoff)
        self._wrap_up.journal(session, confirmed)

    def _journal(self, session: Session, record: Record, gap: Gap | None, commits: Commits) -> None:
        for event in self._between_hooks.events_up_to(session, record, gap, commits):
            if not self._store.holds(session.key, event.id):
                self._wrap_up.journal(session, event)

    def _has_looked_for_reverts(self, session: Session, record: Record) -> bool:
        """A command that passes may make a lesson of the edits before it, so those must be real."""
        if record.id in self._checked_for_reverts:
            return True
        if not (edits := self._edits_that_it_proves(session, record)):
            return True
        if (states := self._git.reverts(session, edits)) is None:
            return False
        for state in states:
            self._store.append(session.key, state)
        self._checked_for_reverts.add(record.id)
        return True

    def _edits_that_it_proves(self, session: Session, record: Record) -> set[str]:
        failures = [each for each in self._store.work(session.key).failures.open if each.edits]
        if not failures or not record.command or record.reflog_size is None:
            return set()
        event = to_event(record, session.worktree)
        if not isinstance(event, events.Command) or event.outcome is not events.Outcome.PASSED:
            return set()
        runs = invocations(event.command, event.folder)
        fixed = (each for each in failures if any(run.includes(each.run) for run in runs))
        return {file for failure in fixed for file in failure.edits}

    def _fit_to_send(self, record: Record, session: Session) -> Record:
        """An agent may `cd` to a repository whose work is not for this session's server."""
        has_left = session.server and record.tool and record.worktree != session.worktree
        if has_left and Routing(self._folder).route(record.server, record.cwd) != session.server:
            hidden = {"command": "", "output": "", "paths": (), "withheld": True}
            hidden |= {"text": "", "answers": ()}
            return record.model_copy(update=hidden)
        return record

    def _header(self, record: Record) -> events.Header:
        seen = Checkout(record.worktree, record.main, is_git=True) if record.main else None
        if record.machine and record.project:
            place = Place(record.project, record.worktree, record.main, "name")
        else:
            place = self._projects.resolve(record.cwd, remember=True, checkout=seen)
        return events.Header(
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
