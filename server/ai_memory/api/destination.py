"""Which team server a request is for."""

from dataclasses import dataclass

from starlette.requests import Request

from ai_memory.api.dependencies import is_full_path, routed_server
from ai_memory.contract.common import Where
from ai_memory.engine import Engine
from ai_memory.projects.project import Project
from ai_memory.projects.routing import LOCAL
from ai_memory.team_client.team_project import TeamProject


@dataclass(frozen=True)
class Destination:
    server: str
    folder: str = ""  # The checkout on this machine that the request is about.
    # Given only if the request names another project than that checkout's.
    workspace: str | None = None
    project: str | None = None


def destination_of(request: Request, where: Where) -> Destination | None:
    """None for this server. The first rule that applies decides."""
    engine: Engine = request.app.state.engine
    cwd, workspace, name = where.get("cwd") or "", where.get("workspace"), where.get("project")
    if not is_full_path(cwd):
        cwd = ""  # The route says what is wrong with it.

    # 1. The server that it names.
    if server := where.get("server"):
        return None if server == LOCAL else Destination(server, cwd, workspace, name)

    # 2. Where the checkouts of the project that it names go, if they all go the same way.
    if name:
        project = engine.projects.named(workspace, name)
        if cwd and engine.projects.resolve(cwd).project == project:
            workspace = name = None  # The team server may know it by another name.
        elif len(routes := routes_of(request, project)) == 1:
            [(server, checkout)] = routes.items()
            return Destination(server, checkout) if server else None

    # 3. Where its folder goes.
    if cwd and (server := routed_server(request, cwd)):
        return Destination(server, cwd, workspace, name)
    return None


def team_project(
    engine: Engine, destination: Destination, *, remember: bool = True, timeout: float = 60
) -> TeamProject:
    """`remember` gives a new checkout the id by which the team server knows it after a move."""
    place = None
    if destination.folder:
        place = engine.projects.resolve(destination.folder, remember=remember)
    where: Where = {"workspace": destination.workspace, "project": destination.project}
    return engine.team_servers.project(destination.server, place, where, timeout)


def named_in(request: Request) -> Where:
    query = request.query_params
    return {
        "cwd": query.get("cwd"),
        "workspace": query.get("workspace"),
        "project": query.get("project"),
        "server": query.get("server"),
    }


def routes_of(request: Request, project: Project) -> dict[str, str]:
    """One of the project's checkouts for each server that they go to. This server is ""."""
    engine: Engine = request.app.state.engine
    checkouts = [main for main, own in engine.projects.checkouts().items() if own == project]
    return {routed_server(request, checkout): checkout for checkout in checkouts}
