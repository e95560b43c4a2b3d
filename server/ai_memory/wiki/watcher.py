"""Reports the addresses that other programs may have changed."""

import os
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ai_memory.common import names
from ai_memory.common.problem import Problem
from ai_memory.common.threads import DelayedJob
from ai_memory.wiki.catalog import Catalog
from ai_memory.wiki.disk import WikiDisk

if TYPE_CHECKING:
    from watchdog.events import FileSystemEvent
    from watchdog.observers.api import BaseObserver

# Long enough for an editor to finish its dance of renames.
_SETTLE_SECONDS = 0.15
_POLL_SECONDS = 10.0
# The system drops events in a flood, so after this many the whole wiki is compared.
_FLOOD = 2000


class Watcher:
    def __init__(
        self, disk: WikiDisk, catalog: Catalog, report: Callable[[Iterable[str]], None]
    ) -> None:
        self._disk = disk
        self._catalog = catalog
        self._report = report
        # macOS names events by their real path.
        self._root = os.path.join(os.path.realpath(disk.root), "")
        self._lock = threading.Lock()
        self._reporting = threading.Lock()
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._job = DelayedJob("wiki-watch", self.flush)
        self._observer: BaseObserver | None = None
        self.problem: Problem | None = None

    def start(self) -> None:
        from watchdog import events
        from watchdog.observers import Observer

        # Without a filter, every read of a page would be an event too.
        wanted: list[type[FileSystemEvent]] = [
            events.FileCreatedEvent,
            events.FileModifiedEvent,
            events.FileMovedEvent,
            events.FileDeletedEvent,
            events.DirCreatedEvent,
            events.DirMovedEvent,
            events.DirDeletedEvent,
        ]
        handler = events.FileSystemEventHandler()
        handler.on_any_event = self._note  # type: ignore[method-assign]
        self._job.start()
        try:
            observer = Observer()
            observer.schedule(handler, self._root, recursive=True, event_filter=wanted)
            observer.start()
            self._observer = observer
        except OSError as error:
            self.problem = Problem(
                f"The wiki cannot be watched ({error}), so outside edits take up to "
                f"{_POLL_SECONDS:.0f} seconds to show.",
                "On Linux, raise the fs.inotify limits with sysctl, then restart ai-memory.",
            )
            self._job.run_within(_POLL_SECONDS)

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._job.stop()

    def flush(self) -> None:
        with self._reporting:
            with self._lock:
                files, folders = self._files, self._folders
                self._files, self._folders = set(), set()
            if self.problem:
                self._job.run_within(_POLL_SECONDS)
            if self.problem or len(files) > _FLOOD:
                folders = {""}
            for folder in folders:
                if not any(folder.startswith(f"{other}/") for other in folders):
                    files |= self._catalog.differences(folder)
            self._report(files)

    def _note(self, event: "FileSystemEvent") -> None:
        for path in (event.src_path, event.dest_path):
            address = os.fsdecode(path)[len(self._root) :].replace(os.sep, "/")
            if not names.is_plain(address):
                continue
            is_markdown = names.is_markdown(address)
            with self._lock:
                # Windows reports a removed folder as a removed file.
                if event.is_directory or (event.event_type == "deleted" and not is_markdown):
                    self._folders.add(address)
                elif is_markdown:
                    self._files.add(address)
                else:
                    continue
            self._job.run_within(_SETTLE_SECONDS)
