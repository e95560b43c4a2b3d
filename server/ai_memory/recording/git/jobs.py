"""Runs git for sessions on threads of its own, so that a slow checkout holds up no other."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ai_memory.common.threads import on_own_thread
from ai_memory.projects.project import Project
from ai_memory.sessions.session import Session

T = TypeVar("T")


@dataclass
class GitJob:
    session: str
    question: object
    answer: Future[Any]
    project: Project
    worktrees: set[str]
    # The sessions whose records stay in the spool until it is done.
    holds_up: set[str] = field(default_factory=set)

    def is_about(self, keys: set[str]) -> bool:
        return self.session in keys or not self.holds_up.isdisjoint(keys)


class GitJobs:
    """Used under the `StoreLock`, in rounds. Who gets no answer asks again in the next round."""

    def __init__(self, work_to_do: threading.Event) -> None:
        self._work_to_do = work_to_do
        self._of_last_round: dict[str, GitJob] = {}
        self.unanswered: dict[str, GitJob] = {}  # By session.

    def begin_round(self) -> None:
        """A job that nobody asks for in a whole round is forgotten."""
        self._of_last_round, self.unanswered = self.unanswered, {}

    def ask(
        self, session: Session, question: object, run: Callable[[], T], worktrees: Iterable[str]
    ) -> T | None:
        """What `run` gave for an equal question. None if it has only now begun, or still runs."""
        job = self.unanswered.pop(session.key, None) or self._of_last_round.pop(session.key, None)
        if job and job.question == question and job.answer.done():
            answer: T = job.answer.result()
            return answer
        if not job or job.question != question:
            places = {session.worktree, *worktrees}
            job = GitJob(session.key, question, on_own_thread(run), session.project, places)
            job.answer.add_done_callback(lambda _: self._work_to_do.set())
        self.unanswered[session.key] = job
        return None
