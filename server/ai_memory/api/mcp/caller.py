"""Who calls a tool, and from where. The bridge says so in the query string of `/mcp`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

from starlette.requests import Request

from ai_memory.api.dependencies import checked_path, engine_for
from ai_memory.api.destination import destination_of
from ai_memory.contract.common import Where
from ai_memory.projects.project import GLOBAL, Place, Project
from ai_memory.projects.routing import LOCAL
from ai_memory.search.hit import Hit
from ai_memory.search.query import Query
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory.team_server.engine_like import EngineLike
from ai_memory_hooks import locations
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import ConflictError, NotFoundError, UserError

_SESSION_HEADER = "x-memory-actor-session-id"
_MOST_SUGGESTED = 20


def _team_server_of(request: Request, where: Where) -> str:
    """Empty for this server. What another machine asks of it is not routed again."""
    if not request.state.is_local or request.query_params.get("server") == LOCAL:
        return ""
    destination = destination_of(request, where)
    return destination.server if destination else ""


@dataclass(frozen=True)
class ToolCaller:
    engine: EngineLike
    team_server_of: Callable[[Where], str]
    cwd: str = ""
    agent: str = ""
    agent_pid: str = ""
    session_id: str = ""
    # A project in the URL stands in for a folder, for agents that connect over HTTP.
    workspace: str = ""
    project_name: str = ""

    @classmethod
    def of(cls, request: Request, meta: Mapping[str, Any]) -> Self:
        query = request.query_params
        session_id = meta.get("sessionId") or request.headers.get(_SESSION_HEADER)
        return cls(
            engine_for(request),
            partial(_team_server_of, request),
            cwd=query.get("cwd", ""),
            agent=query.get("agent", "")[:64],
            agent_pid=query.get("agent_pid", ""),
            session_id=str(session_id or query.get("session_id", "")),
            workspace=query.get("workspace", ""),
            project_name=query.get("project", ""),
        )

    @property
    def author(self) -> str:
        return self.agent or (self.session.agent if self.session else "agent")

    def project(self, workspace: str | None, name: str | None, *, create: bool = False) -> Project:
        """The named project, else the caller's own. Only a write may name a new one."""
        project = self._project_meant(workspace, name, create=create)
        where: Where = {
            "cwd": self.cwd,
            "workspace": project.workspace,
            "project": project.name,
        }
        # A connection is relayed as a whole, by its folder. A single call cannot follow.
        if server := self.team_server_of(where):
            raise ConflictError(
                f"{project} is kept on the team server {server}, out of this connection's reach.",
                remedy="Start the agent in that project's checkout.",
            )
        return project

    def _project_meant(self, workspace: str | None, name: str | None, *, create: bool) -> Project:
        if not name and not self.project_name:
            own = self.place(remember=create).project
            return self.engine.projects.named(workspace, own.name) if workspace else own
        if not name:
            return self.engine.projects.named(workspace or self.workspace, self.project_name)
        project = self.engine.projects.named(workspace, name)
        known = self._known_projects()
        namesakes = [each for each in known if str(each).lower() == name.lower()]
        if not namesakes and not workspace:
            namesakes = [each for each in known if each.name == project.name]
        if project not in known and len(namesakes) == 1:
            return namesakes[0]
        if create or project in (*known, GLOBAL) or project == self.own_project:
            return project
        raise NotFoundError(f"There is no project {project}.", remedy=self._suggestion())

    def place(self, *, remember: bool = False) -> Place:
        if not self._folder:
            raise UserError(
                "This connection has no project folder, so the project must be named.",
                remedy=self._suggestion(),
            )
        return self.engine.projects.resolve(self._folder, remember=remember)

    @property
    def recalls_everywhere(self) -> bool:
        """Whether the folder's marker says that searches span all projects."""
        marker = self._folder and Policy(self._folder, str(self.engine.folder.root)).naming_marker
        if not marker or not marker.switch("recall", "default_global", default=False):
            return False
        return not self.place().unconfirmed

    def search(self, query: Query) -> list[Hit]:
        self.engine.recording.catch_up(query.projects[0] if query.projects else None)
        return self.engine.search.search(query)

    @cached_property
    def session(self) -> Session | None:
        """The session that hooks record for this caller. An id may be stale after `/clear`."""
        if not self.session_id and not self.agent:
            return None
        live = self.engine.recording.live()
        if named := [session for session in live if session.session_id == self.session_id]:
            return named[0]
        worktree = self._worktree()
        here = [each for each in live if each.agent == self.agent and each.worktree == worktree]
        for session in here:
            if session.last_process and str(session.last_process[0]) == self.agent_pid:
                return session
        if not self.session_id:
            return here[0] if len(here) == 1 else None
        ended = self.engine.recording.indexed(SessionFilter(name=self.session_id, limit=1))
        return next(iter(ended), None)

    @cached_property
    def _folder(self) -> str:
        if self._worktree():
            return self.cwd
        return self.session.worktree if self.session else ""

    def _worktree(self) -> str:
        """Desktop apps start their MCP servers in `/` or at home, which says nothing."""
        if not self.cwd:
            return ""
        place = self.engine.projects.resolve(checked_path(self.cwd))
        nowhere = (os.path.dirname(place.main), os.path.realpath(locations.home()))
        is_project = place.main not in nowhere or place.main in self.engine.projects.checkouts()
        return place.worktree if is_project else ""

    @property
    def own_project(self) -> Project | None:
        return self.place().project if self._folder else None

    def _known_projects(self) -> list[Project]:
        return sorted({*self.engine.wiki.projects(), *self.engine.projects.checkouts().values()})

    def _suggestion(self) -> str:
        known = ", ".join(map(str, self._known_projects()[:_MOST_SUGGESTED])) or "none yet"
        return f"Pass `workspace` and `project`, asking the user if unsure. Known: {known}."
