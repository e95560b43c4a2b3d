"""The engine as one user sees it. Routes, tools and the web view get this, and check nothing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ai_memory.common.problem import Problem
from ai_memory.engine import Engine
from ai_memory.greeting.compose import HOOK_SECONDS, Greeter, Greeting
from ai_memory.greeting.pinned_pages import PinnedPages
from ai_memory.greeting.request import GreetingRequest
from ai_memory.handoffs.handoff import Handoff
from ai_memory.projects.project import Place, Project
from ai_memory.projects.registry import Projects
from ai_memory.sessions.session import Session
from ai_memory.team_server.caller import Caller, Screen
from ai_memory.team_server.member_sessions import ScreenedMemory
from ai_memory.team_server.member_wiki import ScreenedSearch, ScreenedWiki
from ai_memory.upkeep.review.findings import Finding
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki.page import Page
from ai_memory_hooks.errors import UserError

_STAND_IN = "/projects/"


class ScreenedEngine(Screen[Engine]):
    def __init__(self, inner: Engine, visit: Caller) -> None:
        super().__init__(inner, visit)
        self.folder, self.clock = inner.folder, inner.clock
        self.wiki = ScreenedWiki(inner.wiki, visit)
        self.search = ScreenedSearch(inner.search, visit, self.wiki)
        self.recording = ScreenedMemory(inner.recording, visit)
        self.upkeep = ScreenedUpkeep(inner.upkeep, visit)
        self.pinned_pages = ScreenedStanding(inner.pinned_pages, visit)
        self.greeter = ScreenedGreeter(inner.greeter, visit, self.recording)
        self.projects = ScreenedProjects(inner.projects, visit, self)

    def problems(self) -> list[Problem]:
        """They name files, of any project."""
        return [] if self._visit.user else self._inner.problems()


class ScreenedUpkeep(Screen[Upkeep]):
    """A member may ask about a page that they have read already."""

    def is_briefable(self, page: Page) -> bool:
        return self._inner.is_briefable(page)

    def flags(self, page: Page) -> list[str]:
        return self._inner.flags(page)

    def lint(self, project: Project) -> list[Finding]:
        self._rights.check(project, "read")
        return [
            finding
            for finding in self._inner.lint(project)
            if all(self._rights.sees_page(project, page.path) for page in finding.pages)
        ]

    def note_read(self, page: Page, reader: str) -> None:
        self._inner.note_read(page, self._visit.user or reader)


class ScreenedStanding(Screen[PinnedPages]):
    def of(self, projects: Iterable[Project]) -> list[Page]:
        pages = self._inner.of(self._visit.reach(projects))
        return [page for page in pages if self._rights.sees_page(page.project, page.path)]

    def fit(self, pages: list[Page], room: int) -> str:
        return self._inner.fit(pages, room)


class ScreenedGreeter(Screen[Greeter]):
    def __init__(self, inner: Greeter, visit: Caller, sessions: ScreenedMemory) -> None:
        super().__init__(inner, visit)
        self._sessions = sessions

    def greet(self, key: str, *, may_claim: bool = True, seconds: float = HOOK_SECONDS) -> Greeting:
        if not (session := self._sessions.find(key, seconds / 4)):
            return Greeting()
        may_claim = may_claim and self._may_write(session)
        greeting = self._inner.greet(key, may_claim=may_claim, seconds=seconds, reader=self._rights)
        return self._recorded(session, greeting)

    def answer(self, request: GreetingRequest) -> Greeting:
        if not (session := self._sessions.known(request.session)):
            return Greeting()
        request = replace(request, may_claim=request.may_claim and self._may_write(session))
        return self._recorded(session, self._inner.answer(request, self._rights))

    def _may_write(self, session: Session) -> bool:
        return self._rights.level(session.project) == "write"

    def _recorded(self, session: Session, greeting: Greeting) -> Greeting:
        if greeting.claimed:
            self._visit.record("handoff.claim", session.project, greeting.claimed)
        return greeting


class ScreenedProjects(Screen[Projects]):
    """A remote caller's folders are never looked for on this disk."""

    def __init__(self, inner: Projects, visit: Caller, engine: ScreenedEngine) -> None:
        super().__init__(inner, visit)
        self._engine = engine

    def named(self, workspace: str | None, name: str) -> Project:
        return self._inner.named(workspace, name)

    def checkouts(self) -> dict[str, Project]:
        """For a remote caller, a stand-in for each project, so that naming one is enough."""
        if not self._visit.is_remote:
            return self._inner.checkouts()
        recording = self._engine.recording
        projects = {*self._engine.wiki.projects(), *(s.project for s in recording.sessions())}
        projects |= {handoff.project for handoff in recording.handoffs.find(every_state=True)}
        return {f"{_STAND_IN}{project}": project for project in projects}

    def resolve(self, folder: str, **options: Any) -> Place:
        place = self._visit.place
        if not self._visit.is_remote:
            return self._inner.resolve(folder, **options)
        if place and folder == place.worktree:
            return place
        recording = self._engine.recording
        known: list[Session | Handoff] = [
            *recording.sessions(),
            *recording.handoffs.find(every_state=True),
        ]
        project = ({each.worktree: each.project for each in known} | self.checkouts()).get(folder)
        if not project:
            raise UserError(
                "This server cannot tell a project by a folder on your machine.",
                remedy="Pass `workspace` and `project`.",
            )
        return Place(
            project, folder, folder, "name", machine=place.machine if place else self._visit.user
        )
