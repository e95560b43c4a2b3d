"""The pages that every new session should know: the project's rules, and what is pinned."""

import threading
import time
from collections.abc import Callable, Iterable

from ai_memory.common.text import count, one_line, size
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki.disk import PageKey
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.capture.policy import Policy

_DEFAULT_BYTES = 4_000
_HEADING = "## Rules and pinned pages\nmemory_read_page reads any of them in full."
_LAST_LINE_BYTES = 40
_MIN_EXCERPT_BYTES = 200
# In a huge project, the next start goes on looking for pins where this one stopped.
_LOOKING_SECONDS = 1.0

# Given pages and their reader's worktree, the pages as they are true there now.
Updater = Callable[[list[Page], str], list[Page]]


class PinnedPages:
    """A start hook cannot wait for all pages to be read, so each is read once per change."""

    def __init__(self, folder: DataFolder, wiki: Wiki, upkeep: Upkeep) -> None:
        self._folder, self._wiki, self._upkeep = folder, wiki, upkeep
        self._lock = threading.Lock()
        self._stands: dict[PageKey, bool] = {}
        self._update: Updater = lambda pages, worktree: pages
        # Until the team's rights are known, a member is told nothing.
        self._may_read: Callable[[str, Page], bool] = lambda user, page: not user
        wiki.on_change(self._forget)

    def update_with(self, update: Updater) -> None:
        self._update = update

    def screen_with(self, may_read: Callable[[str, Page], bool]) -> None:
        """`may_read` is given a team member's name, or nothing for the server's own user."""
        self._may_read = may_read

    def of(self, projects: Iterable[Project], worktree: str = "") -> list[Page]:
        """Without those that are cold, expired or superseded."""
        found = (page for project in dict.fromkeys(projects) for page in self._pages(project))
        return self._update(list(filter(self._upkeep.is_briefable, found)), worktree)

    def brief(self, session: Session, room: int) -> str:
        # Another machine's folder means nothing on this disk, even if one has its path.
        worktree = "" if session.machine else session.worktree
        marker = Policy(worktree, str(self._folder.root)).naming_marker if worktree else None
        is_off = marker and not marker.switch("briefing", "inject_on_session_start", default=True)
        if is_off or session.source == "resume":
            return ""
        pages = [
            page
            for page in self.of([session.project, session.page_project, GLOBAL], worktree)
            if self._may_read(session.user, page) and not _reads_itself(session.agent, page)
        ]
        budget = _budget(marker.values.get("briefing") if marker else None)
        return self.fit(pages, min(room, budget))

    def fit(self, pages: list[Page], room: int) -> str:
        """Every page is named before any is quoted, and short pages are quoted whole."""
        if not (pages := _without_repeats(pages)):
            return ""
        room -= size(_HEADING) + _LAST_LINE_BYTES
        headings = []
        for page in pages:
            if size(heading := self._heading(page)) + 2 > room:
                break
            headings.append(heading)
            room -= size(heading) + 2
        bodies = [_without_title(page) for page in pages[: len(headings)]]
        by_length = sorted(range(len(bodies)), key=lambda number: size(bodies[number]))
        for place, number in enumerate(by_length):
            share = min(room, max(room // (len(bodies) - place), _MIN_EXCERPT_BYTES))
            bodies[number] = _excerpt(bodies[number], share - 1)
            room -= size(bodies[number]) + bool(bodies[number])
        blocks = [f"{h}\n{body}".rstrip() for h, body in zip(headings, bodies, strict=True)]
        if left_out := len(pages) - len(blocks):
            blocks.append(f"({count(left_out, 'more page')} left out)")
        return "\n\n".join([_HEADING, *blocks])

    def _forget(self, project: Project, path: str) -> None:
        with self._lock:
            self._stands.pop((project, path), None)

    def _pages(self, project: Project) -> list[Page]:
        """Rules first, and what the user wrote before what was copied from the repository."""
        pages, deadline = [], time.monotonic() + _LOOKING_SECONDS
        for path in sorted(self._wiki.paths(project), key=_likely_first):
            with self._lock:
                if self._stands.get((project, path), time.monotonic() < deadline):
                    page = self._read(project, path)
                    self._stands[project, path] = page is not None
                    pages += [page] if page else []
        return sorted(pages, key=lambda page: (bool(page.get("read_by")), page.kind != "rule"))

    def _read(self, project: Project, path: str) -> Page | None:
        page = self._wiki.find(project, path)
        return page if page and (page.pinned or page.kind == "rule") else None

    def _heading(self, page: Page) -> str:
        doubts = "".join(f"; it {flag}" for flag in self._upkeep.flags(page))
        scope = "global, " if page.project == GLOBAL else ""
        return f"### {one_line(page.title, 120)} ({scope}{page.path}{doubts})"


def _without_repeats(pages: list[Page]) -> list[Page]:
    """Two files of a repository may have come to hold the same rules."""
    by_text: dict[str, Page] = {}
    for page in pages:
        is_copied = page.get("read_by") is not None
        by_text.setdefault(
            _without_title(page) if is_copied else f"{page.project}/{page.path}", page
        )
    return list(by_text.values())


def _likely_first(path: str) -> tuple[bool, bool]:
    return not path.startswith("_"), path.startswith(("sessions/", "handoffs/"))


def _reads_itself(agent: str, page: Page) -> bool:
    readers = page.get("read_by")
    return isinstance(readers, list) and agent in readers


def _budget(table: object) -> int:
    stated = str(table.get("max_chars")) if isinstance(table, dict) else ""
    return int(stated[:9]) if stated.isdecimal() else _DEFAULT_BYTES


def _without_title(page: Page) -> str:
    return page.body.strip().removeprefix(f"# {page.title}").strip()


def _excerpt(body: str, room: int) -> str:
    if size(body) <= room:
        return body
    if room < _MIN_EXCERPT_BYTES // 2:
        return ""
    start = body.encode()[: room - 8].decode(errors="ignore")
    # Half a rule can mean its opposite, so stop at a line's end where there is one.
    return f"{start.rpartition(chr(10))[0].rstrip() or start} […]"
