"""Keeps recording going while nobody asks. It wakes when a hook spools, or something can lapse."""

import logging
import threading
from pathlib import Path

from watchdog.events import (
    FileCreatedEvent,
    FileDeletedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)
from watchdog.observers import Observer

from ai_memory.common.broadcast import Broadcast
from ai_memory.common.threads import DelayedJob, HeadStart
from ai_memory.recording.page_writer import PageWriter
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.recording.store_lock import StoreLock, no_git
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.choices import CHOICE_FILES

log = logging.getLogger(__name__)

_PAGE_DELAY_SECONDS = 2.0
_READING_SECONDS = 0.5
# How long to sleep, by what could happen with no hook to tell of it.
_UNWATCHED_SECONDS = 1.0
_PROCESS_MAY_EXIT_SECONDS = 3.0
_RETRY_SECONDS = 5.0
_SILENCE_MAY_END_SECONDS = 30.0
_HANDOFF_MAY_EXPIRE_SECONDS = 3600.0


class SpoolWatcher(FileSystemEventHandler):
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        lock: StoreLock,
        pages: PageWriter,
        broadcast: Broadcast,
    ) -> None:
        self._folder, self._store, self._lock = folder, store, lock
        self._pages, self._broadcast = pages, broadcast
        self._head_start = HeadStart()
        self._closing = threading.Event()
        self._observer = Observer()
        self._thread = threading.Thread(target=self._run, name="recording", daemon=True)
        self._page_job = DelayedJob("session-pages", self._write_pages)

    def start(self, head_start: HeadStart) -> None:
        self._head_start = head_start
        arrivals = [FileCreatedEvent, FileMovedEvent]
        changes = [*arrivals, FileModifiedEvent, FileDeletedEvent]
        self._observer.schedule(self, str(self._folder.spool), event_filter=arrivals)
        self._observer.schedule(self, str(self._folder.root), event_filter=changes)
        try:
            self._observer.start()
        except OSError as error:
            log.warning("The spool cannot be watched, so it is polled: %s", error)
        self._page_job.start()
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._store.work_to_do.set()
        if self._observer.is_alive():
            self._observer.stop()
        if self._thread.is_alive():
            self._thread.join()
        self._page_job.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        path = Path(str(event.dest_path or event.src_path))
        if path.name in CHOICE_FILES:
            self._broadcast.publish("capture")
        elif path.suffix == ".json" and not path.name.startswith("."):
            self._store.work_to_do.set()

    def _run(self) -> None:
        while not self._closing.is_set():
            self._store.work_to_do.clear()
            try:
                pause = self._do_what_is_due()
            except Exception:
                log.exception("Catching up failed")
                self._closing.wait(_RETRY_SECONDS)
                continue
            if not self._observer.is_alive():
                pause = min(pause, _UNWATCHED_SECONDS)
            if not self._closing.is_set():
                self._store.work_to_do.wait(pause)

    def _do_what_is_due(self) -> float:
        """Returns the seconds until this should run unprompted."""
        with self._lock.caught_up(no_git):
            pause = self._pause()
        if self._store.stale_pages:
            self._page_job.run_within(_PAGE_DELAY_SECONDS)
        if not self._store.unread:
            return pause
        if not (held_back := self._head_start.seconds_left):
            self._lock.read_history(_READING_SECONDS)
        return held_back

    def _pause(self) -> float:
        live = self._store.live.values()
        if self._lock.problem or any(session.process for session in live):
            return _PROCESS_MAY_EXIT_SECONDS
        if live or self._store.handoffs.claimed():
            return _SILENCE_MAY_END_SECONDS
        return _HANDOFF_MAY_EXPIRE_SECONDS

    def _write_pages(self) -> None:
        """While events keep coming, as on a busy team server, pages get only a short turn."""
        self._pages.catch_up(gives_way=True)
        if self._store.stale_pages:
            self._page_job.run_within(_PAGE_DELAY_SECONDS)
