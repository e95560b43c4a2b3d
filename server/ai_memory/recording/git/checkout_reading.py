"""Asks git what became of a session's changes. Nothing here touches the store or its lock."""

import logging
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ai_memory.common.threads import on_own_thread
from ai_memory.sessions import git_status
from ai_memory.sessions.commits import head_moves
from ai_memory.sessions.events import GitState
from ai_memory.sessions.git_status import Status
from ai_memory.sessions.paths import path_to
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.progress import reflog_file, size_of

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CheckoutQuestion:
    """What the journal has of one checkout. An answer holds as long as this stays the same."""

    checkout: str  # As the journal spells it.
    names: list[str]  # The session's changed files there.
    edited_at: dict[str, float]  # Those of them that may have been reverted.
    writing_spans: list[tuple[float, float]]
    reflog_size: int
    last_head: str | None
    policy: Policy = field(compare=False)
    # Files that a tool has edited, in this session or a neighbour's. No command gets the credit.
    edited_by_tools: frozenset[str] = field(compare=False)


class Statuses:
    """Runs `git status` once for a checkout, however many ask. Safe to call from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_folder: dict[str, Future[Status | None]] = {}

    def of(self, policy: Policy) -> Future[Status | None]:
        with self._lock:
            if policy.folder not in self._by_folder:
                running = on_own_thread(lambda: _status(policy))
                self._by_folder[policy.folder] = running
            return self._by_folder[policy.folder]


def read_checkouts(
    questions: list[CheckoutQuestion], statuses: Statuses, now: float
) -> list[GitState]:
    running = [(question, statuses.of(question.policy)) for question in questions]
    states = []
    for question, future in running:
        with _as_if_git_were_silent():
            if status := future.result():
                states.append(_state(question, status, now))
    return states


def _status(policy: Policy) -> Status | None:
    with _as_if_git_were_silent():
        return git_status.read_status(policy)
    return None


@contextmanager
def _as_if_git_were_silent() -> Iterator[None]:
    """A checkout that cannot be read must not keep a session from its handoff."""
    try:
        yield
    except Exception as error:  # Its message may name the user's files.
        log.warning("A checkout could not be read: %s", type(error).__name__)


def _state(question: CheckoutQuestion, status: Status, now: float) -> GitState:
    checkout, policy = question.checkout, question.policy
    written = _written_by_commands(question, status)
    reverted = []
    if not _has_head_moved(question, status):
        reverted = git_status.reverted_of(status, policy, question.edited_at)
    state = git_status.git_state(status, policy, [*question.names, *written], now, checkout)
    return replace(
        state,
        written=tuple(path_to(checkout, name) for name in written),
        reverted=tuple(path_to(checkout, name) for name in reverted),
    )


def _written_by_commands(question: CheckoutQuestion, status: Status) -> list[str]:
    written = []
    for name in git_status.written_by_commands(status, question.policy, question.writing_spans):
        is_submodule = os.path.exists(os.path.join(question.policy.folder, name, ".git"))
        if not is_submodule and not _holds_an_edit(path_to(question.checkout, name), question):
            written.append(name)
    return written


def _holds_an_edit(path: str, question: CheckoutQuestion) -> bool:
    if path.endswith("/"):
        return any(file.startswith(path) for file in question.edited_by_tools)
    return path in question.edited_by_tools


def _has_head_moved(question: CheckoutQuestion, status: Status) -> bool:
    """Since the last event in the journal. Then a clean file may well be committed."""
    if not question.reflog_size:
        return question.last_head != status.head
    worktree = question.policy.checkout.worktree
    return bool(head_moves(worktree, question.reflog_size, size_of(reflog_file(worktree))))
