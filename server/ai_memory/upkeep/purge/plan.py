"""Works out everything that holds the text of a session, a page or a project."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ai_memory.memory.service import Memory
from ai_memory.project import Project
from ai_memory.sessions import events
from ai_memory.sessions.session import Session
from ai_memory.upkeep.marks import mark, page_mark, project_mark, session_mark
from ai_memory.wiki.store import Wiki
from ai_memory.wiki.vault import address_of, page_at
from ai_memory_hooks.errors import NotFoundError

_MARKS_A_SEARCH = 200


@dataclass
class PurgePlan:
    project: Project
    folders: list[Project] = field(default_factory=list)  # Projects that go as a whole.
    sessions: list[str] = field(default_factory=list)  # By key.
    session_ids: list[str] = field(default_factory=list)  # The agents' own.
    heirs: list[str] = field(default_factory=list)  # Sessions that lose what they inherited.
    pages: list[str] = field(default_factory=list)  # By address, past and present.

    @property
    def confirmation(self) -> str:
        """Proves that a caller has seen this very plan."""
        return mark(self.project, *self.folders, *self.sessions, *self.heirs, *self.pages)

    def covers(self, address: str) -> bool:
        is_in_folder = any(address.startswith(f"{folder}/") for folder in self.folders)
        return is_in_folder or address in self.pages


class Planner:
    """Make one for each plan, once the wiki is flushed."""

    def __init__(self, wiki: Wiki, memory: Memory) -> None:
        self._wiki, self._memory = wiki, memory

    def for_session(self, session: Session) -> PurgePlan:
        sessions = self._with_heirs(session)
        pages = {address for each in sessions for address in self._pages_of(each)}
        marks = {session_mark(each.key) for each in sessions}
        plan = _plan(session.project, [session], self._with_offspring(pages, marks))
        plan.heirs = [heir.key for heir in sessions[1:]]
        return plan

    def for_page(self, project: Project, path: str) -> PurgePlan:
        """A session's page is its journal in other words, and so stands for the session."""
        path = self._wiki.spelling(project, path)
        address = address_of(project, path)
        if not self._wiki.exists(project, path) and not self._log("-1", "--", address):
            raise NotFoundError(
                f"{project} never had a page {path[:200]}.", remedy="Check the path."
            )
        names = self._names_of(address)
        if any(name.split("/")[2] in ("sessions", "handoffs") for name in filter(page_at, names)):
            for session in self._memory.sessions():
                if session.page_project == project and names & self._pages_of(session):
                    return self.for_session(session)
        return _plan(project, [], self._with_offspring({address}, ()))

    def for_project(self, project: Project) -> PurgePlan:
        sessions = self._memory.sessions(project)
        folders = sorted({project, *(session.page_project for session in sessions)})
        pages = {address_of(each, path) for each in folders for path in self._wiki.paths(each)}
        if not sessions and not pages and not self._log("-1", "--", address_of(project)):
            raise NotFoundError(f"There is no project {project}.", remedy="Check its name.")
        plan = _plan(project, sessions, pages | self._holding([project_mark(project)]))
        plan.folders = folders
        return plan

    def _with_heirs(self, first: Session) -> list[Session]:
        """A session that took up the work has a copy of its prompts and errors."""
        later = [s for s in self._memory.sessions(first.project) if s.last_at >= first.started_at]
        heirs: dict[str, list[Session]] = {}
        for session in later:
            for event in self._memory.history(session):
                if isinstance(event, events.Inherited):
                    heirs.setdefault(event.handoff, []).append(session)
        found = [first]
        for session in found:
            for event in self._memory.history(session):
                if isinstance(event, events.HandoffOpened):
                    found += [heir for heir in heirs.get(event.handoff, ()) if heir not in found]
        return found

    def _pages_of(self, session: Session) -> set[str]:
        paths = set()
        for event in self._memory.history(session):
            if isinstance(event, events.PageChosen):
                paths.add(event.path)
            elif isinstance(event, events.HandoffOpened):
                paths.add(self._memory.handoffs.get(event.handoff).page or "")
        return {address_of(session.page_project, path) for path in paths if path}

    def _with_offspring(self, pages: set[str], marks: Collection[str]) -> set[str]:
        """Adds the other names that the pages have had, and the pages made from them."""
        found: set[str] = set()
        while new := pages - found:
            new |= {name for address in new for name in self._names_of(address)}
            found |= new
            places = filter(None, map(page_at, new))
            pages = self._holding([*marks, *(page_mark(*place) for place in places)])
            marks = ()
        return found

    def _names_of(self, address: str) -> set[str]:
        names, renames = [address], self._renames
        for name in names:
            names += [other for other in renames.get(name, ()) if other not in names]
        return set(names)

    @cached_property
    def _renames(self) -> dict[str, set[str]]:
        """In both directions. A copy that has been deleted since was a move in two steps."""
        fields = self._log("-M90%", "--diff-filter=R", listing="--name-status")
        linked: dict[str, set[str]] = {}
        for old, new in zip(fields[1::3], fields[2::3], strict=True):
            linked.setdefault(old, set()).add(new)
            linked.setdefault(new, set()).add(old)
        names_by_blob: dict[str, set[str]] = {}
        fields = self._log("--no-renames", "--diff-filter=AM", "--no-abbrev", listing="--raw")
        for facts, name in zip(fields[::2], fields[1::2], strict=True):
            names_by_blob.setdefault(facts.split()[3], set()).add(name)
        for names in (names for names in names_by_blob.values() if len(names) > 1):
            gone = {n for n in names if (place := page_at(n)) and not self._wiki.exists(*place)}
            for name in names:
                linked.setdefault(name, set()).update(gone)
        return linked

    def _holding(self, marks: list[str]) -> set[str]:
        """The pages that name one of these as a source, in any version."""
        found = set()
        for start in range(0, len(marks), _MARKS_A_SEARCH):
            either = "|".join(marks[start : start + _MARKS_A_SEARCH])
            found.update(self._log("--no-renames", f"-G{either}"))
        return found

    def _log(self, *options: str, listing: str = "--name-only") -> list[str]:
        found = self._wiki.repository.run("log", "--all", "-z", "--format=", listing, *options)
        return [name for each in os.fsdecode(found).split("\0") if (name := each.lstrip("\n"))]


def _plan(project: Project, sessions: list[Session], pages: Iterable[str]) -> PurgePlan:
    sessions = sorted(sessions, key=lambda session: session.key)
    keys, ids = [each.key for each in sessions], [each.session_id for each in sessions]
    return PurgePlan(project, sessions=keys, session_ids=ids, pages=sorted(pages))
