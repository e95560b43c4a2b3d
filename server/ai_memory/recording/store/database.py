"""The index's file, and how sessions get into it. All of it can be rebuilt from the journal."""

import contextlib
import json
import logging
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.recording.store.replay import Replay
from ai_memory.recording.store.schema import CLAIMED, FILE, SETTINGS, TABLES, WAITING
from ai_memory.sessions.events import Site
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Unfinished

log = logging.getLogger(__name__)

SESSION = TypeAdapter(Session)
HANDOFF = TypeAdapter(Handoff)


@dataclass
class _Unsaved:
    """A session that has changed, and how much of it the tables have already."""

    replay: Replay
    saved_files: int = 0
    saved_commits: int = 0
    has_changed_handoffs: bool = False


class Database:
    """Not safe across threads. A query sees all that was noted, committed or not."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE
        self._unwritten: dict[str, _Unsaved] = {}
        self._uncommitted: dict[str, Replay] = {}
        self._has_unwritten_handoffs = False
        self.handoff_changes = 0  # Counts up whenever a handoff may have come or changed.
        self._remove_files(but=FILE)
        # What `close` was last given. It is gone from the disk before anything else can change.
        self._connection, self.closing_stamp = self._connect()

    def note_session(self, replay: Replay) -> None:
        """Before an event is applied to it. It is written when a query or a commit needs it."""
        key = replay.session.key
        if key in self._unwritten and self._unwritten[key].replay is not replay:
            self._write()  # Its journal has been read anew since.
        if key not in self._unwritten:
            self._unwritten[key] = _Unsaved(replay, len(replay.work.files), len(replay.commits))

    def note_handoffs(self, replay: Replay) -> None:
        self.note_session(replay)
        self._unwritten[replay.session.key].has_changed_handoffs = True
        self._has_unwritten_handoffs = True
        self.handoff_changes += 1

    def note_whole(self, replay: Replay) -> None:
        self._unwritten[replay.session.key] = _Unsaved(replay)
        self.note_handoffs(replay)

    def remove(self, key: str) -> None:
        self._unwritten.pop(key, None)
        self._uncommitted.pop(key, None)
        self._remove_handoffs(key)
        self._connection.execute("DELETE FROM sessions WHERE key = ?", (key,))
        self._connection.execute("DELETE FROM files WHERE session = ?", (key,))
        self._connection.execute("DELETE FROM commits WHERE session = ?", (key,))

    def session_rows(self, query: str, values: Mapping[str, object]) -> list[Any]:
        self._write()
        return self.written_rows(query, values)

    def written_rows(self, query: str, values: Mapping[str, object]) -> list[Any]:
        """For a caller who has the sessions in hand that are not yet written."""
        return self._connection.execute(query, values).fetchall()

    def handoff_rows(self, query: str, values: Mapping[str, object]) -> list[Any]:
        """Asked at most events, so it does not wait for sessions to be written."""
        if self._has_unwritten_handoffs:
            self._write()
        return self.written_rows(query, values)

    def commit(self) -> bool:
        """Only once the journal is on disk. On a full disk, a later call tries again."""
        try:
            self._write()
            self._connection.commit()
        except sqlite3.OperationalError:
            self.roll_back()
            return False
        self._uncommitted.clear()
        return True

    def roll_back(self) -> None:
        self._connection.rollback()
        newer = {key: unsaved.replay for key, unsaved in self._unwritten.items()}
        for replay in (self._uncommitted | newer).values():
            self.note_whole(replay)

    def compact(self) -> None:
        """Leave no trace of removed rows in the files."""
        self._write()
        self._connection.commit()
        self._connection.execute("VACUUM")
        self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def wipe(self) -> None:
        self._connection.close()
        self._unwritten.clear()
        self._uncommitted.clear()
        self._remove_files()
        self._connection, self.closing_stamp = self._connect()

    def close(self, journal_stamp: int | None) -> None:
        """With no stamp, the next start holds the index against every journal."""
        with contextlib.suppress(sqlite3.Error), contextlib.closing(self._connection):
            if self.commit() and journal_stamp is not None:
                self._connection.execute("INSERT INTO closed VALUES (?)", (journal_stamp,))
                self._connection.commit()

    def _connect(self) -> tuple[sqlite3.Connection, int | None]:
        """A damaged file is made anew. On a full disk, memory has to do for this run."""
        for _ in range(2):
            try:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch(mode=0o600)
                return _opened(str(self._file))
            except (OSError, sqlite3.DatabaseError) as error:
                log.warning("The index of sessions cannot be opened: %s", error)
                self._remove_files()
        return _opened(":memory:")

    def _remove_files(self, but: str | None = None) -> None:
        """Another version's index holds titles too, where `purge` would not find them."""
        for file in self._file.parent.glob("sessions*"):
            if not (but and file.name.startswith(but)):
                with contextlib.suppress(OSError):
                    file.unlink()

    def _write(self) -> None:
        for key, unsaved in list(self._unwritten.items()):
            replay = self._uncommitted[key] = unsaved.replay
            self._write_session(replay.session)
            files = islice(replay.work.files, unsaved.saved_files, None)
            self._insert_for_session("files", key, list(files))
            commits = replay.commits[unsaved.saved_commits :]
            self._insert_for_session("commits", key, [each.commit for each in commits])
            if unsaved.has_changed_handoffs:
                self._remove_handoffs(key)
                for handoff in replay.handoffs.values():
                    self._write_handoff(handoff)
            del self._unwritten[key]
        self._has_unwritten_handoffs = False

    def _write_session(self, session: Session) -> None:
        row = (
            session.key,
            session.session_id,
            session.agent,
            str(session.project),
            session.worktree,
            session.user,
            session.server,
            session.workstream,
            str(session.page_project),
            session.pages[0] if session.page else "",
            session.is_live or session.is_due_a_handoff,
            session.started_at,
            session.last_at,
            session.last_work_at,
            session.observations,
            session.journal_size,
            SESSION.dump_json(session, exclude_defaults=True).decode(),
        )
        self._insert("sessions", row)

    def _write_handoff(self, handoff: Handoff) -> None:
        stage = _stage(handoff)
        holder = None if handoff.state is State.CLOSED else handoff.owner_session
        row = (
            handoff.id,
            handoff.session,
            stage,
            holder,
            handoff.started_in,
            handoff.opened_at,
            HANDOFF.dump_json(handoff, exclude_defaults=True).decode(),
        )
        self._insert("handoffs", row)
        for site in handoff.sites or [Site(project=handoff.project, worktree=handoff.worktree)]:
            place = (str(site.project), site.worktree, handoff.machine, handoff.user)
            is_failing = Unfinished.FAILING in handoff.unfinished
            rest = (stage, _sort(handoff, site), is_failing, handoff.branch, handoff.opened_at)
            self._insert("sites", (handoff.id, *place, *rest))

    def _remove_handoffs(self, key: str) -> None:
        own = "SELECT id FROM handoffs WHERE session = ?"
        self._connection.execute(f"DELETE FROM sites WHERE handoff IN ({own})", (key,))
        self._connection.execute("DELETE FROM handoffs WHERE session = ?", (key,))

    def _insert(self, table: str, row: tuple[object, ...]) -> None:
        marks = ", ".join("?" for _ in row)
        self._connection.execute(f"REPLACE INTO {table} VALUES ({marks})", row)

    def _insert_for_session(self, table: str, key: str, values: list[str]) -> None:
        """In one statement, since after each this thread has to wait for the interpreter again."""
        if values:
            query = f"REPLACE INTO {table} SELECT ?, value FROM json_each(?)"
            self._connection.execute(query, (key, json.dumps(values)))


def _opened(file: str) -> tuple[sqlite3.Connection, int | None]:
    connection = sqlite3.connect(file, check_same_thread=False)
    try:
        connection.executescript(f"{SETTINGS} BEGIN; {TABLES} COMMIT;")
        closed = connection.execute("SELECT journal_stamp FROM closed").fetchone()
        connection.execute("DELETE FROM closed")
        connection.commit()
        # From here on, a power cut may take the last commits. The journal then gives them back.
        connection.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection, closed[0] if closed else None


def _stage(handoff: Handoff) -> str:
    if handoff.is_claimable:
        return WAITING
    return handoff.closed_by or CLAIMED


def _sort(handoff: Handoff, site: Site) -> str:
    """All that the rules for a greeting go by, but for time and branch.

    Of the handoffs of one sort, only the newest few can be claimed or mentioned.
    """
    place = [site.worktree, handoff.machine]
    people = [handoff.user, handoff.audience]
    return json.dumps([*place, *people, handoff.unfinished, handoff.headless, handoff.workstream])
