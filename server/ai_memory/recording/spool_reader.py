"""Moves records from the spool to the journal, in the order in which they were made."""

import logging
import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from ai_memory.recording.git.jobs import GitJob, GitJobs
from ai_memory.recording.ingest import Ingest
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.sessions.records import Record, read_record
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.errors import UserError

log = logging.getLogger(__name__)

_RECORDS_A_FLUSH = 500


class _Origin(NamedTuple):
    session: str
    worktree: str


class SpoolReader:
    """A record that waits for git stays in the spool, and so do those that must follow it."""

    def __init__(
        self, folder: DataFolder, store: SessionStore, ingest: Ingest, jobs: GitJobs
    ) -> None:
        self._folder, self._store, self._ingest, self._jobs = folder, store, ingest, jobs
        self._left: dict[str, _Origin] = {}  # By file name, so that they are not read each round.
        self._job_by_session: dict[str, GitJob] = {}
        self._job_by_worktree: dict[str, GitJob] = {}

    @property
    def sessions_held_up(self) -> set[str]:
        return {origin.session for origin in self._left.values()}

    def drain(self) -> None:
        """The records of a session that has a job running already are left."""
        self._folder.spool.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._job_by_session, self._job_by_worktree = dict(self._jobs.unanswered), {}
        names = self._names_in_order()
        self._left = {name: self._left[name] for name in names if name in self._left}
        for start in range(0, len(names), _RECORDS_A_FLUSH):
            batch = names[start : start + _RECORDS_A_FLUSH]
            done = [name for name in batch if self._take(name)]
            self._store.flush()
            for name in done:
                (self._folder.spool / name).unlink(missing_ok=True)

    def _names_in_order(self) -> list[str]:
        # A listing may hold a file that arrived meanwhile and miss an earlier one. A second one
        # has all that came before the newest of the first.
        if not (newest := max(self._names(), default="")):
            return []
        return sorted(name for name in self._names() if name <= newest)

    def _names(self) -> list[str]:
        return [name for name in os.listdir(self._folder.spool) if not name.startswith(".")]

    def _take(self, name: str) -> bool:
        """Whether the file is no longer needed."""
        if name in self._left and self._must_wait(self._left[name]):
            return False
        self._left.pop(name, None)
        file = self._folder.spool / name
        if not (record := read_record(file)):
            self._set_aside(file)
            return True
        origin = _Origin(record.key, record.worktree)
        if not self._must_wait(origin):
            if self._is_dealt_with(file, record):
                return True
            # What another session does there next may depend on this record.
            self._job_by_worktree[origin.worktree] = self._jobs.unanswered[origin.session]
            self._must_wait(origin)
        self._left[name] = origin
        return False

    def _must_wait(self, origin: _Origin) -> bool:
        job = self._job_by_session.get(origin.session) or self._job_by_worktree.get(origin.worktree)
        if job:
            self._job_by_session[origin.session] = job
            job.holds_up.add(origin.session)
        return job is not None

    def _is_dealt_with(self, file: Path, record: Record) -> bool:
        try:
            return self._ingest.store_spooled(record)
        except (OSError, sqlite3.Error, UserError):
            raise  # The record is sound, and waits until the disk or the settings are.
        except Exception as error:
            log.error("%s could not be stored: %s", file.name, type(error).__name__)
            self._set_aside(file)
            return True

    def _set_aside(self, file: Path) -> None:
        self._folder.set_aside.mkdir(mode=0o700, exist_ok=True)
        file.replace(self._folder.set_aside / file.name)
