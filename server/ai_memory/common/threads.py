"""Work on threads that cannot keep the process from exiting."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

log = logging.getLogger(__name__)


T = TypeVar("T")


def on_own_thread(call: Callable[[], T]) -> Future[T]:
    """For a call that may never return. An executor would wait for it at exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome


class HeadStart:
    """Holds back the checking of every page and journal at a start, since a hook may be waiting.

    All threads share the interpreter, so those checks would make its greeting several times slower.
    """

    def __init__(self, seconds: float = 0) -> None:
        self._ends_at = time.monotonic() + seconds
        self._ended = threading.Event()

    @property
    def seconds_left(self) -> float:
        return 0 if self._ended.is_set() else max(self._ends_at - time.monotonic(), 0)

    def end(self) -> None:
        """For whoever needs what is held back."""
        self._ended.set()

    def wait(self) -> None:
        self._ended.wait(self.seconds_left)


class DelayedJob:
    """Runs some time after it is asked for, and otherwise sleeps."""

    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._action = action
        self._wake = threading.Condition()
        self._due: float | None = None
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def run_within(self, seconds: float) -> None:
        """Later requests never put off an earlier one, so a steady stream cannot starve it."""
        due = time.monotonic() + seconds
        with self._wake:
            if self._due is None or due < self._due:
                self._due = due
                self._wake.notify()

    def stop(self) -> None:
        with self._wake:
            self._stopped = True
            self._wake.notify()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while self._wait_until_due():
            try:
                self._action()
            except Exception:
                log.exception("The job %s failed", self._thread.name)

    def _wait_until_due(self) -> bool:
        with self._wake:
            while not self._stopped:
                left = None if self._due is None else self._due - time.monotonic()
                if left is not None and left <= 0:
                    self._due = None
                    return True
                self._wake.wait(left)
            return False
