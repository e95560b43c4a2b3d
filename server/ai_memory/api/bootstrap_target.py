"""Where `bootstrap` writes a checkout's pages: into this wiki, or onto the team server."""

from dataclasses import dataclass

from starlette.requests import Request

from ai_memory.api.destination import destination_of, team_project
from ai_memory.bootstrap.pages import GeneratedPages
from ai_memory.engine import Engine
from ai_memory.projects.project import Project
from ai_memory.team_client.team_wiki import TeamWiki


@dataclass(frozen=True)
class BootstrapTarget:
    project: Project
    wiki: GeneratedPages
    # For the notes that the user's agents kept, which a team has not seen.
    private_wiki: GeneratedPages
    server: str | None = None


def bootstrap_target(
    request: Request, engine: Engine, cwd: str, *, remember: bool
) -> BootstrapTarget:
    if destination := destination_of(request, {"cwd": cwd}):
        wiki = TeamWiki(team_project(engine, destination, remember=remember))
        return BootstrapTarget(wiki.project, wiki, wiki.private(), wiki.server)
    project = engine.projects.resolve(cwd, remember=remember).project
    return BootstrapTarget(project, engine.wiki, engine.wiki)


def noted_as(project: Project, server: str | None) -> Project:
    """Its name in the record of earlier runs. One before it was routed left the team nothing."""
    return Project(f"{server}:{project.workspace}", project.name) if server else project
