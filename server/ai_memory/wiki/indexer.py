"""Keeps something derived from the wiki in step with it, on a thread that sleeps when idle."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from ai_memory.projects.project import Project
from ai_memory.wiki.disk import PageKey, Stamp, address_of, key_of
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki

log = logging.getLogger(__name__)

# Changes come in bursts, and one commit is cheaper than many. A waiting search cuts this short.
_GATHER_SECONDS = 0.5
_REST_AFTER_SECONDS = 10.0
_REPORT_SECONDS = 0.5
_MANY_PAGES = 100


class Derived(Protocol):
    """A store that holds nothing but what the wiki's pages give."""

    def stamps(self) -> Iterator[tuple[PageKey, Stamp]]:
        """What is stored. Raises if the store is missing, damaged or of another version."""

    def wipe(self) -> None: ...

    def put(self, page: Page) -> None: ...

    def remove(self, key: PageKey) -> None: ...

    def commit(self) -> None: ...

    def rest(self) -> None:
        """Give back threads and memory until the next use."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


class Indexer:
    def __init__(self, wiki: Wiki, store: Derived, report: Callable[[], None]) -> None:
        self._wiki, self._store, self._report = wiki, store, report
        self._state = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)
        self._pending: set[PageKey] = set()
        self._asked, self._answered, self._waiting = 1, 0, 0
        self._must_compare, self._must_wipe, self._closed = True, False, False
        self._last_used: float | None = None
        self.progress: Progress | None = Progress(0, 0)  # Set during any long job.
        self.failure: str | None = None

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._wiki.head_start.end()
        with self._state:
            self._closed = True
            self._state.notify_all()
        if self._thread.is_alive():
            self._thread.join()

    def changed(self, project: Project, path: str) -> None:
        self._wiki.head_start.end()
        with self._state:
            self._pending.add((project, path))
            self._ask()

    def catch_up(self, *, wipe: bool = False) -> None:
        """Compare the store with the whole wiki, or build it anew."""
        with self._state:
            self._must_compare = True
            self._must_wipe |= wipe
            self.progress = self.progress or Progress(0, 0)
            self.failure = None
            self._ask()

    @contextmanager
    def settled(self, seconds: float) -> Iterator[bool]:
        """Wait until the store holds every change reported so far, and say whether it does.

        The store is not wiped while the block runs, so that is the place to take a snapshot.
        """
        self._wiki.head_start.end()
        with self._state:
            asked = self._asked

            def ready() -> bool:
                return self._answered >= asked and not self.progress

            if not ready() or self._last_used is None:
                self._state.notify_all()
            self._waiting += 1
            self._state.wait_for(lambda: ready() or self._closed, seconds)
            self._waiting -= 1
            self._last_used = time.monotonic()
            yield ready() and not self.failure and not self._closed

    def _ask(self) -> None:
        self._asked += 1
        self._state.notify_all()

    def _run(self) -> None:
        self._wiki.head_start.wait()
        while self._await_work():
            with self._state:
                keys, self._pending, asked = self._pending, set(), self._asked
                compare, wipe = self._must_compare or bool(self.failure), self._must_wipe
                self._must_compare = self._must_wipe = False
                if len(keys) > _MANY_PAGES:
                    self.progress = Progress(0, len(keys))
            failure = self._work(keys, compare, wipe)
            with self._state:
                was_busy = self.progress
                self.progress = Progress(0, 0) if self._must_compare else None
                self.failure, self._answered, self._last_used = failure, asked, time.monotonic()
                self._state.notify_all()
            if was_busy:
                self._report()
        self._store.rest()

    def _await_work(self) -> bool:
        while self._idles():
            self._store.rest()
        with self._state:
            self._state.wait_for(
                lambda: self._waiting or self._must_compare or self._closed, _GATHER_SECONDS
            )
            return not self._closed

    def _idles(self) -> bool:
        """Sleep until there is work, or it is time to rest. Once rested, no timer runs."""
        with self._state:
            while self._answered == self._asked and not self._closed:
                if self._last_used is None:
                    self._state.wait()
                elif (left := self._last_used + _REST_AFTER_SECONDS - time.monotonic()) > 0:
                    self._state.wait(left)
                else:
                    self._last_used = None
                    return True
            return False

    def _work(self, keys: set[PageKey], compare: bool, wipe: bool) -> str | None:
        """Try, try again (Windows refuses a commit now and then), and last start from nothing."""
        failure = None
        for from_nothing in (wipe, wipe, True):
            try:
                if compare or failure:
                    self._compare(keys, from_nothing)
                else:
                    self._apply([address_of(*key) for key in keys])
                return None
            except BaseException as error:  # A panic in tantivy is not an Exception.
                failure = str(error) or type(error).__name__
                log.info("%s is not usable: %s", type(self._store).__name__, failure)
                self._store.rest()
        return failure

    def _compare(self, reported: set[PageKey], wipe: bool) -> None:
        with self._state:
            self.progress = Progress(0, 0)
        if wipe:
            self._store.wipe()
        self._apply(self._stale(reported))

    def _stale(self, reported: set[PageKey]) -> list[str]:
        """The addresses of the pages that are gone, then of those that differ, newest first.

        Pages are held as hashes and addresses. Python never gives back all of the memory that
        their keys and stamps would take in a large wiki.
        """
        self._wiki.count()  # The catalog stays, so it must not be strewn among what is made here.
        unmatched = set(map(hash, self._store.stamps()))
        changed_at: dict[str, int] = {}
        for key, stamp in self._wiki.scan():
            if (mark := hash((key, stamp))) in unmatched and key not in reported:
                unmatched.remove(mark)
            else:
                changed_at[address_of(*key)] = stamp[0]
        stored = self._store.stamps() if unmatched else ()
        outdated = (address_of(*key) for key, stamp in stored if hash((key, stamp)) in unmatched)
        gone = [address for address in outdated if address not in changed_at]
        return gone + sorted(changed_at, key=changed_at.__getitem__, reverse=True)

    def _apply(self, addresses: list[str]) -> None:
        reported = 0.0
        for done, key in enumerate(map(key_of, addresses)):
            if self._closed:
                break
            if self.progress and time.monotonic() - reported > _REPORT_SECONDS:
                self.progress, reported = Progress(done, len(addresses)), time.monotonic()
                self._report()
            if page := self._wiki.find(*key):
                self._store.put(page)
            else:
                self._store.remove(key)
        self._store.commit()
