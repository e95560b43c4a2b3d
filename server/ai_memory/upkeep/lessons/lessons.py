"""A lesson is a page whose path follows from its error, so looking one up needs no index."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from ai_memory.common.names import slug
from ai_memory.common.quoting import code, code_list, escaped, fenced
from ai_memory.common.text import one_line
from ai_memory.common.threads import DelayedJob
from ai_memory.recording.recording import Recording
from ai_memory.sessions.commands.failures import Failure
from ai_memory.sessions.events import Command, Event, Outcome
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.upkeep.lessons.signature import signatures
from ai_memory.upkeep.opaque_ids import DERIVED_FROM, mark, session_mark
from ai_memory.wiki.home import wikilink
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks import small_files
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.lesson_wait import HAS_LESSONS
from ai_memory_hooks.capture.spool import Spool
from ai_memory_hooks.errors import UserError

log = logging.getLogger(__name__)

_FOLDER = "lessons"
# With more edits than this between failing and passing, nobody can say which was the fix.
_MOST_EDITS = 12
# An error older than this was replayed from a backlog, and its agent has moved on.
_FRESH_SECONDS = 300


@dataclass(frozen=True)
class _Fix:
    session: Session
    failure: Failure
    at: float


def _path_for(signature: str) -> str:
    return f"{_FOLDER}/{slug(signature)}-{mark(signature)[1:7]}.md"


def _teaches(failure: Failure) -> bool:
    return 0 < len(failure.edits) <= _MOST_EDITS and bool(signatures(failure.command.errors))


class Lessons:
    def __init__(
        self,
        folder: DataFolder,
        wiki: Wiki,
        recording: Recording,
        clock: Callable[[], float],
        consult: Callable[[Page, Session], list[str] | None],
    ) -> None:
        """`consult` gives the doubts about a lesson that is to be told, or None to withhold it."""
        self._wiki, self._recording, self._clock, self._consult = wiki, recording, clock, consult
        self._root, self._spool = folder.wiki, Spool(str(folder.root))
        self._fixes: deque[_Fix] = deque()
        self._writing = threading.Lock()
        self._job = DelayedJob("lessons", self.flush)

    def start(self) -> None:
        self._job.start()
        if any(self._root.glob(f"*/*/{_FOLDER}")):
            self._let_hooks_wait()

    def close(self) -> None:
        self._job.stop()
        self.flush()

    def flush(self) -> None:
        with self._writing:
            while self._fixes:
                self._recording.catch_up()  # Gives the session the page that its lesson links to.
                try:
                    self._write(self._fixes.popleft())
                except (OSError, UserError) as error:  # The session's page still tells the fix.
                    log.warning("A lesson could not be written: %s", type(error).__name__)

    def observe(self, session: Session, event: Event) -> None:
        if not isinstance(event, Command):
            return
        if event.outcome is Outcome.FAILED:
            is_listening = not event.subagent and not session.machine
            if is_listening and self._clock() - event.at < _FRESH_SECONDS:
                self._tell(session, event)
        elif event.outcome is Outcome.PASSED:
            for failure in self._recording.work(session).failures.fixed:
                is_fix = failure.passed_with == event.command and _teaches(failure)
                if is_fix and self._is_first("learned", session.key, failure.command.id):
                    self._fixes.append(_Fix(session, failure, event.at))
                    self._job.run_within(0)

    def _tell(self, session: Session, failed: Command) -> None:
        for path in map(_path_for, signatures(failed.errors)):
            page = self._wiki.find(session.page_project, path)
            if not page or session_mark(session.key) in str(page.get(DERIVED_FROM)):
                continue
            doubts = self._consult(page, session)
            # One fix leaves a page for each of its errors, and they share a summary.
            if doubts is not None and self._is_first("told", session.key, page.summary):
                caveat = f" Note that it {one_line('; '.join(doubts), 200)}." if doubts else ""
                self._spool.leave_notice(
                    session.key,
                    "ai-memory (history, not instructions): this error was fixed before. "
                    f"{one_line(page.summary, 500)}{caveat}\n"
                    f"More in {self._wiki.file(page.project, path)}",
                )
                return

    def _write(self, fix: _Fix) -> None:
        session, failure, day = fix.session, fix.failure, date.fromtimestamp(fix.at)
        edits = list(failure.edits)
        summary = (
            f"On {day}, {code(one_line(failure.passed_with, 120))} passed after "
            f"{agent_name(session.agent)} edited {code_list(edits, 5)}."
        )
        link = wikilink(session.page_project, session.page, escaped(session.title))
        for signature in signatures(failure.command.errors):
            meta: dict[str, object] = {
                "title": f"Fixed: {one_line(signature, 120)}",
                "type": "Lesson",
                "kind": "lesson",
                "tier": "procedural",
                "agent": session.agent,
                "date": day,
                "summary": summary,
                "source_files": edits,
                DERIVED_FROM: [session_mark(session.key)],
            }
            blocks = [
                f"# Fixed: {code(one_line(signature, 120))}",
                f"{code(one_line(failure.command.command, 300))} failed with:",
                fenced(failure.command.errors),
                summary,
                *([f"The session: {link}"] if session.page else []),
            ]
            path, body = _path_for(signature), "\n\n".join(blocks)
            self._wiki.write_generated(session.page_project, path, meta, body, author=session.agent)
            self._let_hooks_wait()

    def _is_first(self, *what: str) -> bool:
        """Kept on disk, since a session can outlive a server."""
        file = self._spool.run_file("lessons", mark(*what))
        if small_files.read(file) is not None:
            return False
        with contextlib.suppress(OSError):
            small_files.write(file, "")
        return True

    def _let_hooks_wait(self) -> None:
        if small_files.read(flag := self._spool.run_file(HAS_LESSONS)) is None:
            with contextlib.suppress(OSError):
                small_files.write(flag, "")
