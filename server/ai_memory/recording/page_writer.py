"""Keeps the pages in `sessions/` and `handoffs/` up with the journal."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime

from ai_memory.common.quoting import escaped
from ai_memory.handoffs.handoff import Handoff
from ai_memory.recording.narrator import Narrator
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions.page import front_matter, render_page
from ai_memory.sessions.session import Session
from ai_memory.sessions.titles import UNTITLED
from ai_memory.sessions.work import Work
from ai_memory.storage.data_folder import DataFolder
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.agents import agent_name


class PageWriter:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        narrator: Narrator,
        wiki: Wiki,
        ledger_lock: threading.RLock,
    ) -> None:
        self._store, self._narrator, self._wiki = store, narrator, wiki
        self._ledger_lock = ledger_lock
        self._writing = threading.Lock()
        # A flag on disk for each stale page. Were this derived from the wiki or kept in index/,
        # a page that a person deleted would come back.
        self._flags = folder.run / "stale-pages"
        self._flags.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._stale = dict.fromkeys(os.listdir(self._flags))  # The longest waiting first.
        store.before_append.append(self._mark_stale)

    @property
    def is_behind(self) -> bool:
        return bool(self._stale)

    def paused(self) -> AbstractContextManager[bool]:
        return self._writing

    def catch_up(self, user: str | None, gives_way: Callable[[], bool]) -> None:
        """Rendering happens outside the ledger's lock, so a start hook never waits for it."""
        for key in list(self._stale):
            if gives_way():
                return
            session = self._store.sessions.get(key)
            if session and user not in (None, session.user):
                continue
            with self._writing:
                size = self._write(key) if key in self._stale else None
                with self._ledger_lock:
                    if size == self._size_to_show(key):
                        self._stale.pop(key, None)
                        (self._flags / key).unlink(missing_ok=True)
                    elif key in self._stale:  # It has gone on meanwhile, and waits its turn again.
                        self._stale[key] = self._stale.pop(key)

    def _size_to_show(self, key: str) -> int | None:
        """None for a session that has no page here."""
        session = self._store.sessions.get(key)
        if not session or not session.last_work_at or session.server:
            return None
        # A page is named after the work, and a session that was told to "continue" has none yet.
        is_too_early = session.is_live and session.title == UNTITLED and not session.page
        return None if is_too_early else session.journal_size

    def _mark_stale(self, key: str) -> None:
        if key not in self._stale:
            self._flags.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._flags / key).touch()
            self._stale[key] = None

    def _write(self, key: str) -> int | None:
        """Return the size of the journal that the pages now show."""
        with self._ledger_lock:
            if self._size_to_show(key) is None:
                return None
            session = self._store.sessions[key]
            path = session.page or self._narrator.choose_page(session)
            size = session.journal_size
            own = self._store.left_by(key)
        history = list(self._store.journal.read(session.key))
        work = Work(history)
        meta, body = front_matter(session, work), render_page(session, work, history)
        is_ours = self._wiki.write_generated(
            session.page_project, path, meta, body, author=_author(session)
        )
        file = self._wiki.file(session.page_project, path)
        if not is_ours and session.last_work_at > file.stat().st_mtime:
            # A person has edited the page. It stays theirs, and the story goes on in a new one.
            with self._ledger_lock:
                self._narrator.choose_page(session)
            return self._write(key)
        for handoff in own:
            self._write_handoff(handoff, session)
        return size

    def _write_handoff(self, handoff: Handoff, session: Session) -> None:
        if not (path := handoff.page):
            return
        owner = agent_name(handoff.owner.name) if handoff.owner else None
        meta: dict[str, object] = {
            "title": f"Handoff: {handoff.title}",
            "type": "Handoff",
            "tier": "episodic",
            "agent": handoff.from_agent,
            "date": datetime.fromtimestamp(handoff.opened_at).date(),
            "handoff_id": handoff.id,
            "state": handoff.state.value,
            **({"claimed_by": owner} if owner else {}),
        }
        with self._ledger_lock:
            text = self._narrator.handoff(handoff).rpartition("\n")[0].rstrip()
        link = f"[[{session.page_project}/{session.page.removesuffix('.md')}|its page]]"
        body = f"# {escaped(str(meta['title']))}\n\n{escaped(text)}\n\nThe rest is on {link}.\n"
        self._wiki.write_generated(session.page_project, path, meta, body, author=_author(session))


def _author(session: Session) -> str:
    return f"{session.user} ({session.agent})" if session.user else session.agent
