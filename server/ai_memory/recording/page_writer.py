"""Keeps the pages in `sessions/` and `handoffs/` up with the journal."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from ai_memory.common.problem import Problem
from ai_memory.recording.handoff_pages import HandoffPages
from ai_memory.recording.page_names import PageNames
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.recording.store_lock import StoreLock, disk_problem
from ai_memory.sessions import page
from ai_memory.sessions.journal import Journal
from ai_memory.sessions.session import Session
from ai_memory.sessions.story import Story
from ai_memory.sessions.story_outline import task_headings
from ai_memory.sessions.titles import UNTITLED
from ai_memory.wiki.home import wikilink
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import UserError

_STORIES_KEPT = 32
_TURN_SECONDS = 0.1


@dataclass
class _StorySoFar:
    """Of a session's current page, kept so that only what is new in its journal is read."""

    starts_at: str
    has_started: bool
    story: Story
    offset: int = 0

    def read_on(self, journal: Journal, key: str, size: int) -> str | None:
        """Up to that size. If the page is full first, the id of the event that did not fit."""
        for event, offset in journal.read_with_offsets(key, self.offset):
            if offset > size:
                break
            self.has_started |= event.id == self.starts_at
            if not self.has_started:
                self.story.pass_over(event)
            elif not self.story.add(event):
                return event.id
            self.offset = offset
        return None


class PageWriter:
    """It takes the store's lock only for moments, so a start hook never waits for a page."""

    def __init__(self, store: SessionStore, lock: StoreLock, names: PageNames, wiki: Wiki) -> None:
        self._store, self._lock, self._names, self._wiki = store, lock, names, wiki
        self._handoff_pages = HandoffPages(store, lock, wiki)
        self._stale = store.stale_pages
        self._writing = threading.Lock()
        self._stories: OrderedDict[str, _StorySoFar] = OrderedDict()
        self.problem: Problem | None = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Journals may be rewritten meanwhile."""
        with self._writing:
            self._stories.clear()
            yield

    def catch_up(self, user: str | None = None, *, gives_way: bool = False) -> None:
        """All pages, or one user's. With `gives_way`, it stops soon if events keep coming."""
        end_of_turn = time.monotonic() + _TURN_SECONDS
        try:
            for key in self._stale.longest_waiting_first(user):
                if gives_way and self._store.last_observed_at > end_of_turn:
                    break
                with self._writing:
                    self._bring_up(key)
        except (UserError, OSError) as error:
            self.problem = disk_problem(error, "Session pages cannot be written")
        else:
            self.problem = None

    def _bring_up(self, key: str) -> None:
        with self._lock.held():
            session = self._store.find(key)
            if key not in self._stale:
                return
            if not session or not _has_a_page(session):
                self._stale.remove(key)
                return
        while (size := self._write_session(session)) is None:
            continue
        self._handoff_pages.write(session)
        with self._lock.held():
            if size == session.journal_size:
                self._stale.remove(key)
            else:  # It has gone on meanwhile.
                self._stale.send_to_the_back(key)

    def _write_session(self, session: Session) -> int | None:
        """The size of the journal that its pages now show. None if it has another page to write."""
        with self._lock.held():
            if not session.page:
                self._names.choose(session)
            self._store.flush()
            work, size = self._store.work(session.key), session.journal_size
            meta, opening = page.front_matter(session, work), page.opening(session, work)
            state = page.state_in_front_matter(session, work)
            opening_with_state = page.opening_with_state(session, work)
        so_far = self._story_of(session)
        if event_id := so_far.read_on(self._store.journal, session.key, size):
            self._end_page(session, meta, opening, so_far, event_id)
            return None
        blocks = [opening_with_state, *self._told(session, so_far)]
        is_ours = self._write(session, meta | state, blocks)
        if is_ours or not self._has_worked_since_edit(session):
            return size
        # A person has edited the page. It stays theirs, and the story goes on in a new one.
        with self._lock.held():
            self._names.choose(session)
        return None

    def _end_page(
        self,
        session: Session,
        meta: dict[str, object],
        opening: str,
        so_far: _StorySoFar,
        next_event: str,
    ) -> None:
        with self._lock.held():
            following = self._names.next_part(session)
        link = wikilink(session.page_project, following, "the next page")
        blocks = [opening, *self._told(session, so_far), f"The story goes on in {link}."]
        is_ours = self._write(session, meta, blocks)
        with self._lock.held():
            if is_ours:
                self._names.note(session, following, first_event=next_event)
                story = so_far.story.next_page()
                fresh = _StorySoFar(
                    next_event, has_started=False, story=story, offset=so_far.offset
                )
                self._stories[session.key] = fresh
            else:
                self._names.choose(session)

    def _story_of(self, session: Session) -> _StorySoFar:
        starts_at = session.page_starts_at
        so_far = self._stories.pop(session.key, None)
        if not so_far or so_far.starts_at != starts_at:
            story = Story(date.fromtimestamp(session.started_at))
            so_far = _StorySoFar(starts_at, has_started=not starts_at, story=story)
        self._stories[session.key] = so_far
        if len(self._stories) > _STORIES_KEPT:
            self._stories.popitem(last=False)
        return so_far

    def _told(self, session: Session, so_far: _StorySoFar) -> list[str]:
        with self._lock.held():
            headings = task_headings(self._store.work(session.key), so_far.story.prompts)
        blocks = [so_far.story.text(headings)]
        if session.full_pages:
            link = wikilink(session.page_project, session.full_pages[-1], "the page before")
            blocks.insert(0, f"This goes on from {link}.")
        return blocks

    def _write(self, session: Session, meta: dict[str, object], blocks: list[str]) -> bool:
        body = "\n\n".join(filter(None, blocks)) + "\n"
        project, path = session.page_project, session.page
        return self._wiki.write_generated(project, path, meta, body, author=page.author(session))

    def _has_worked_since_edit(self, session: Session) -> bool:
        file = self._wiki.file(session.page_project, session.page)
        return session.last_work_at > file.stat().st_mtime


def _has_a_page(session: Session) -> bool:
    """On this server."""
    if not session.last_work_at or session.server:
        return False
    # A page is named after the work, and a session that was told to "continue" has none yet.
    return bool(session.page) or session.title != UNTITLED or not session.is_live
