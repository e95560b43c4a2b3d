"""Sessions and handoffs as the rest of the product sees them. Safe to call from any thread."""

import heapq
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from ai_memory.common.broadcast import Broadcast
from ai_memory.common.problem import Problem
from ai_memory.common.threads import DelayedJob
from ai_memory.handoffs.handoff import State
from ai_memory.projects.project import Project
from ai_memory.projects.registry import Projects
from ai_memory.recording import views
from ai_memory.recording.between_hooks import BetweenHooks
from ai_memory.recording.checkouts import Checkouts
from ai_memory.recording.claiming import Briefer, Greeter, Greeting
from ai_memory.recording.handoff_actions import HandoffActions
from ai_memory.recording.handoff_changes import HandoffChanges
from ai_memory.recording.ingest import Ingest
from ai_memory.recording.narrator import Narrator
from ai_memory.recording.page_writer import PageWriter
from ai_memory.recording.session_store import SessionStore
from ai_memory.recording.spool_watcher import SpoolWatcher
from ai_memory.sessions import events
from ai_memory.sessions.events import Event, Observation
from ai_memory.sessions.records import Record
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Work
from ai_memory.storage.data_folder import DataFolder
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.capture.spool import new_id
from ai_memory_hooks.errors import NotFoundError, UserError

_PAGE_DELAY_SECONDS = 2.0
_PAGE_TURN_SECONDS = 0.1
_WATCHING_SECONDS = 3.0
_WAITING_SECONDS = 30.0
_IDLE_SECONDS = 3600.0
_MAY_LAPSE = (events.Header, events.Started, events.HandoffChanged)


def one_named(sessions: Iterable[Session], name: str) -> Session:
    """By our key or the agent's own id."""
    for session in sessions:
        if name in (session.key, session.session_id):
            return session
    raise NotFoundError(f"There is no session {name[:80]!r}.", remedy="Check its id.")


class Recording:
    def __init__(
        self,
        folder: DataFolder,
        projects: Projects,
        wiki: Wiki,
        broadcast: Broadcast,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._broadcast, self._clock = broadcast, clock
        self._lock = threading.RLock()
        self._store = store = SessionStore(folder)
        store.load()
        between_hooks = BetweenHooks(folder, store, clock)
        checkouts = Checkouts(folder, store, between_hooks, projects, clock)
        changes = HandoffChanges(folder, store, between_hooks, checkouts, clock)
        narrator = Narrator(store, wiki, clock)
        self._ingest = Ingest(folder, store, changes, between_hooks, projects, clock)
        self._greeter = Greeter(folder, store, changes, narrator, clock)
        self._page_writer = PageWriter(folder, store, narrator, wiki, self._lock)
        self.handoffs = HandoffActions(store, changes, narrator, self._ingest, self._current, clock)
        self._spool_watcher = SpoolWatcher(folder, self._step, lambda: broadcast.publish("capture"))
        self._page_job = DelayedJob("session-pages", self._write_pages_in_background)
        self._stuck: dict[str, Problem] = {}
        self.last_activity = time.monotonic()
        store.after_append.append(self._announce)

    def start(self) -> None:
        self._page_job.start()
        self._spool_watcher.start()

    def close(self) -> None:
        self._spool_watcher.close()
        self._page_job.stop()
        self.catch_up()
        with self._lock:
            self._store.save_cache()

    def catch_up(self, user: str | None = None) -> None:
        """Drain the spool and write the pages (one user's, if named), so a reader sees it all."""
        if not user:  # A member's events do not come by the spool.
            with self._current():
                pass
        self._write_pages(user)

    def problems(self) -> list[Problem]:
        return list(self._stuck.values())

    def on_event(self, listener: Callable[[Session, Event], None]) -> None:
        """Hear of each event of this machine's sessions, under the lock, once it is journalled."""
        self._store.after_append.append(
            lambda session, event: None if session.machine else listener(session, event)
        )

    def brief_with(self, briefer: Briefer, *, personal: bool = False) -> None:
        """Add to what a starting session is told, after its handoff. It runs under the lock.

        With a team server, a personal briefer runs on the user's machine, and the others there.
        """
        self._greeter.briefers.append((briefer, personal))

    def offers(self, session: Session) -> bool:
        """Whether the user has turned claiming at start into an offer for its project."""
        return self._greeter.offers(session)

    def brief(self, session: Session, greeting: Greeting) -> Greeting:
        """Add the personal briefings to what a team server has said."""
        with self._lock:
            return self._greeter.add_personal(session, greeting)

    def work(self, session: Session) -> Work:
        """Only to be read. It changes as events come, unless the caller is under the lock."""
        with self._lock:
            return self._store.work(session.key)

    def erase(self, sessions: Iterable[Session]) -> None:
        """Delete journals and their handoffs for good. Their pages are the caller's to purge."""
        with self.held():
            for session in sessions:
                self._ingest.forget(session.key)
            self._store.save_cache()

    def move_sessions(
        self,
        sessions: Iterable[Session],
        *,
        project: Project | None = None,
        worktree: str | None = None,
        page: Mapping[str, str] | None = None,
    ) -> None:
        """Give sessions and their handoffs another project or worktree. On disk on return.

        The caller moves their pages. `page` has the new path, by session key, of any it renamed.
        """
        with self._lock:
            for session in sessions:
                place = (project or session.project, worktree or session.worktree)
                if place != (session.project, session.worktree):
                    moved = events.Moved(
                        id=new_id(), at=self._clock(), project=place[0], worktree=place[1]
                    )
                    self._store.append(session.key, moved)
                path = page.get(session.key) if page else None
                if path and path != session.page:
                    chosen = events.PageChosen(id=new_id(), at=self._clock(), path=path)
                    self._store.append(session.key, chosen)
            self._store.journal.flush()

    @contextmanager
    def disinherited(self, keys: Iterable[str]) -> Iterator[None]:
        """Erase what sessions took over from others. Their pages are written anew afterwards."""
        with self._page_writer.paused():
            with self._current():
                for key in keys:
                    self._store.disinherit(key)
                self._store.save_cache()
            yield

    def store(self, records: Iterable[Record]) -> list[bool]:
        """Journal records that came by another way than the spool. Says which were new."""
        with self._current():
            stored = [self._ingest.store(record) for record in records]
            self._ingest.settle()
        return stored

    def receive(self, key: str, header: events.Header, forwarded: Iterable[Event]) -> int:
        """Journal another machine's events, and count the new ones. They are on disk on return."""
        with self._lock:
            count = self._ingest.receive(key, header, forwarded)
            self._ingest.settle()
            self._write_pages_soon()
        return count

    def read_on(self, key: str, offset: int, most: int) -> list[tuple[Event, int]]:
        """A session's events from an offset on, each with the offset after it."""
        with self._current():
            self._store.journal.flush()
            return list(islice(self._store.journal.read_with_offsets(key, offset), most))

    def greet(
        self, key: str, *, may_claim: bool = True, git_now: events.GitState | None = None
    ) -> Greeting:
        with self._current():
            if not (session := self._store.sessions.get(key)):
                return Greeting()
            return self._greeter.greet(session, may_claim=may_claim, git_now=git_now)

    def find(self, key: str) -> Session | None:
        with self._current():
            return self._store.sessions.get(key)

    def known(self, key: str) -> Session | None:
        """Like `find`, without looking at the spool first."""
        return self._store.sessions.get(key)

    @contextmanager
    def held(self) -> Iterator[None]:
        """While this lasts, the journal is whole on disk and does not change."""
        with self._page_writer.paused(), self._current():
            yield

    def sessions(self, project: Project | None = None) -> list[Session]:
        """Newest first."""
        with self._current():
            found = [s for s in self._store.sessions.values() if project in (None, s.project)]
        return sorted(found, key=lambda session: session.last_at, reverse=True)

    def session(self, name: str, project: Project | None = None) -> Session:
        return one_named(self.sessions(project), name)

    def history(self, session: Session) -> list[Event]:
        return list(self._store.journal.read(session.key))

    def recent_observations(self, limit: int) -> list[tuple[Session, Event]]:
        """The newest events of all sessions, oldest first."""
        found: list[tuple[Session, Event]] = []
        for session in self.sessions():
            if len(found) == limit and session.last_at < found[-1][1].at:
                break
            own = ((session, e) for e in self.history(session) if isinstance(e, Observation))
            found = heapq.nlargest(limit, [*found, *own], key=lambda pair: pair[1].at)
        return found[::-1]

    def finalize(self, session: Session) -> None:
        """End a session whose agent sends no end event."""
        with self._current():
            if session.is_live:
                self._ingest.end(session)

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self._lock:
            with self._noting("Captured events cannot be stored, and wait in the spool"):
                self._ingest.catch_up()
            yield
            self._write_pages_soon()

    def _write_pages_soon(self) -> None:
        if self._page_writer.is_behind:
            self._page_job.run_within(_PAGE_DELAY_SECONDS)

    @contextmanager
    def _noting(self, trouble: str) -> Iterator[None]:
        try:
            yield
            self._stuck.pop(trouble, None)
        except UserError as error:
            self._stuck[trouble] = Problem.of(error, trouble)
        except OSError as error:
            remedy = "Check the data folder's free space and permissions."
            self._stuck[trouble] = Problem(f"{trouble}: {error.strerror}.", remedy)

    def _write_pages(self, user: str | None, gives_way: Callable[[], bool] = lambda: False) -> None:
        with self._noting("Session pages cannot be written"):
            self._page_writer.catch_up(user, gives_way)

    def _write_pages_in_background(self) -> None:
        """While events keep coming, as on a busy team server, pages get only a short turn."""
        start = time.monotonic()
        self._write_pages(None, lambda: self.last_activity > start + _PAGE_TURN_SECONDS)
        self._write_pages_soon()

    def _step(self) -> float:
        with self._current():
            live = self._store.live.values()
            if self._stuck or any(session.process for session in live):
                return _WATCHING_SECONDS
            is_held = any(h.state is State.CLAIMED for h in self._store.unclosed.values())
            return _WAITING_SECONDS if live or is_held else _IDLE_SECONDS

    def _announce(self, session: Session, event: Event) -> None:
        self.last_activity = time.monotonic()
        if isinstance(event, _MAY_LAPSE):
            self._spool_watcher.wake()  # There may now be something that can lapse.
        if not self._broadcast.has_listeners:
            return
        # A member's own machine shows these live; here they would only flood every listener.
        if isinstance(event, Observation) and not session.machine:
            self._broadcast.publish("event", **views.event_view(session, event))
        if isinstance(event, events.Started | events.Ended | events.Died | events.ApiError):
            self._broadcast.publish("session", **views.session_view(session))
        if isinstance(event, events.HandoffOpened | events.HandoffChanged):
            change = event.change if isinstance(event, events.HandoffChanged) else "open"
            view = views.handoff_view(self._store.handoffs[event.handoff])
            self._broadcast.publish("handoff", change=change, **view)
