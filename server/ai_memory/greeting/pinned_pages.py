"""The pages that every new session should know: the project's rules, and what is pinned."""

import threading
import time
from collections.abc import Iterable
from typing import Protocol

from ai_memory.bootstrap.current_rules import CurrentRules
from ai_memory.bootstrap.rule_files import COPY_OF
from ai_memory.common.text import count, one_line, size
from ai_memory.greeting.request import GreetingRequest
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.recall.page_finder import is_told_in_brief
from ai_memory.sessions.session import Session
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki

_HEADING = "## Rules and pinned pages\nmemory_read_page reads any of them in full."
_LAST_LINE_BYTES = 40
_MIN_EXCERPT_BYTES = 200
# In a huge project, the next start goes on looking for pins where this one stopped.
_LOOKING_SECONDS = 1.0
# These grow with the history, so they are never searched for pins. Upkeep's index knows theirs.
_RECORDS = ("sessions/", "handoffs/")


class Reader(Protocol):
    def sees_page(self, project: Project, path: str) -> bool: ...


class _Owner:
    def sees_page(self, project: Project, path: str) -> bool:
        return True


OWNER: Reader = _Owner()


class PinnedPages:
    """A start hook cannot wait for all pages to be read, so each is read once per change."""

    def __init__(self, wiki: Wiki, upkeep: Upkeep, current_rules: CurrentRules) -> None:
        self._wiki, self._upkeep, self.current_rules = wiki, upkeep, current_rules
        self._lock = threading.Lock()
        # By project: the paths that are pinned or rules, and those that have not been read yet.
        self._candidates: dict[Project, set[str]] = {}
        wiki.on_change(self._note_change)

    def of(self, projects: Iterable[Project], worktree: str = "") -> list[Page]:
        """Without those that are cold, expired or superseded."""
        found = (page for project in dict.fromkeys(projects) for page in self._pages(project))
        return self.current_rules.applied(list(filter(self._upkeep.is_briefable, found)), worktree)

    def brief(self, session: Session, request: GreetingRequest, reader: Reader, room: int) -> str:
        worktree = "" if session.machine else session.worktree
        pages = [
            page
            for page in self.of([session.project, session.page_project, GLOBAL], worktree)
            if reader.sees_page(page.project, page.path) and not _reads_itself(session.agent, page)
            if not _is_outdated_copy(page, request.rule_files)
        ]
        return self.fit(pages, min(room, request.pinned_bytes))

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

    def _note_change(self, project: Project, path: str) -> None:
        if path.startswith(_RECORDS) and not self._read(project, path):
            return
        with self._lock:
            if project in self._candidates or path.startswith(_RECORDS):
                self._candidates_of(project).add(path)

    def _candidates_of(self, project: Project) -> set[str]:
        if project not in self._candidates:
            paths = self._wiki.paths(project)
            self._candidates[project] = {path for path in paths if not path.startswith(_RECORDS)}
        return self._candidates[project]

    def _pages(self, project: Project) -> list[Page]:
        """Rules first, and what the user wrote before what was copied from the repository."""
        pages, deadline = [], time.monotonic() + _LOOKING_SECONDS
        pinned = set(self._upkeep.pinned_paths(project))
        with self._lock:
            candidates = self._candidates_of(project)
            # What is known or likely to count is read whatever the time.
            likely = pinned | {path for path in candidates if path.startswith("_")}
            for path in [*sorted(likely), *sorted(candidates - likely)]:
                if path not in likely and time.monotonic() > deadline:
                    break
                if page := self._read(project, path):
                    pages.append(page)
                else:
                    candidates.discard(path)
        return sorted(pages, key=_order)

    def _read(self, project: Project, path: str) -> Page | None:
        page = self._wiki.find(project, path)
        if not page or is_told_in_brief(page):
            return None
        return page if page.pinned or page.kind == "rule" else None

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


def _order(page: Page) -> tuple[bool, bool, bool, str]:
    is_copied = bool(page.get("read_by"))
    return is_copied, page.kind != "rule", not page.path.startswith("_"), page.path


def _is_outdated_copy(page: Page, rule_files: list[str] | None) -> bool:
    """A team server cannot read the checkout, so it keeps quiet about a file that has changed."""
    if rule_files is None or page.project == GLOBAL or not page.get(COPY_OF):
        return False
    return page.get(COPY_OF) not in rule_files


def _reads_itself(agent: str, page: Page) -> bool:
    readers = page.get("read_by")
    return isinstance(readers, list) and agent in readers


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
