"""Wakes the memory when a hook spools a file, and at intervals only while something can lapse."""

import logging
import threading
from collections.abc import Callable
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

from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.choices import CHOICE_FILES

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5.0


class SpoolWatcher(FileSystemEventHandler):
    def __init__(
        self, folder: DataFolder, step: Callable[[], float], on_choices: Callable[[], None]
    ) -> None:
        """`step` does what is due, and returns the seconds until it should run unprompted."""
        self._folder, self._step, self._on_choices = folder, step, on_choices
        self._woken = threading.Event()
        self._is_closing = False
        self._observer = Observer()
        self._thread = threading.Thread(target=self._run, name="memory", daemon=True)

    def start(self) -> None:
        arrivals = [FileCreatedEvent, FileMovedEvent]
        changes = [*arrivals, FileModifiedEvent, FileDeletedEvent]
        self._observer.schedule(self, str(self._folder.spool), event_filter=arrivals)
        self._observer.schedule(self, str(self._folder.root), event_filter=changes)
        try:
            self._observer.start()
        except OSError as error:
            log.warning("The spool cannot be watched, so it is polled: %s", error)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._is_closing = True
        self.wake()
        if self._observer.is_alive():
            self._observer.stop()
        if self._thread.is_alive():
            self._thread.join()

    def on_any_event(self, event: FileSystemEvent) -> None:
        path = Path(str(event.dest_path or event.src_path))
        if path.name in CHOICE_FILES:
            self._on_choices()
        elif path.suffix == ".json" and not path.name.startswith("."):
            self.wake()

    def _run(self) -> None:
        while not self._is_closing:
            self._woken.clear()
            try:
                pause = self._step()
            except Exception:
                log.exception("Catching up failed")
                pause = _RETRY_SECONDS
            self._woken.wait(pause if self._observer.is_alive() else 1)
