"""The screens of the web view."""

from typing import Annotated

from fastapi import Depends, Query, Response

from ai_memory.api.dependencies import CallersEngineDep
from ai_memory.api.route import Routed, RoutePolicy, Who
from ai_memory.api.web.responses import screen, web_router
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.recording.views import handoff_view
from ai_memory.search import query
from ai_memory.team_server.engine_like import EngineLike
from ai_memory.wiki import feedback, history, links
from ai_memory.wiki.home import by_folder
from ai_memory_hooks.errors import NotFoundError

_ROWS = 50
_MOST_ROWS = 200

router = web_router()


def _project(engine: CallersEngineDep, workspace: str, name: str) -> Project:
    engine.recording.catch_up()
    project = Project(workspace, name)
    if project not in engine.wiki.projects():
        raise NotFoundError(f"{project} has no pages.", remedy="Choose a project from the list.")
    return project


ProjectInPath = Annotated[Project, Depends(_project)]


@router.get("")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def projects(engine: CallersEngineDep) -> Response:
    engine.recording.catch_up()
    counts = {project: engine.wiki.count(project) for project in engine.wiki.projects()}
    return screen("projects", counts=counts)


@router.get("/{workspace}/{name}")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def pages(
    engine: CallersEngineDep,
    project: ProjectInPath,
    folder: str = "",
    start: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    paths = engine.wiki.paths(project)
    folders = by_folder(paths)
    listed = len(folders.get(folder, ()) if folder else paths)
    return screen(
        "project",
        project=project,
        folder=folder,
        folders=folders,
        total=len(paths),
        pages=engine.wiki.recent([project], _ROWS, under=folder and f"{folder}/", skip=start),
        next_start=start + _ROWS if start + _ROWS < listed else None,
    )


@router.get("/{workspace}/{name}/page/{path:path}")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def page(engine: CallersEngineDep, project: ProjectInPath, path: str) -> Response:
    wiki = engine.wiki
    page = wiki.read(project, wiki.spelling(project, path))
    engine.upkeep.note_read(page, "user")
    return screen(
        "page",
        project=project,
        page=page,
        resolver=links.Resolver(wiki),
        doubts=feedback.doubts(engine.folder, page)[-5:],
        backlinks=links.backlinks(wiki, project, page.path),
    )


@router.get("/{workspace}/{name}/history/{path:path}")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def page_history(
    engine: CallersEngineDep, project: ProjectInPath, path: str, revision: str = ""
) -> Response:
    """Shows what one revision changed: the named one, else the newest."""
    revisions = history.revisions(engine.wiki, project, path, _MOST_ROWS)
    if not revisions:
        raise NotFoundError(f"{path} has no history in {project}.", remedy="Check its path.")
    shown = next((each for each in revisions if each.revision == revision), revisions[0])
    diff = history.diff(engine.wiki, project, path, newer=shown.revision).splitlines()[2:]
    return screen(
        "history", project=project, path=path, revisions=revisions, shown=shown, diff=diff
    )


@router.get("/{workspace}/{name}/handoffs")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def handoffs(engine: CallersEngineDep, project: ProjectInPath) -> Response:
    found = engine.recording.handoffs.find(project, every_state=True, limit=_MOST_ROWS)
    return screen("handoffs", project=project, handoffs=[handoff_view(each) for each in found])


@router.get("/{workspace}/{name}/handoffs/{handoff_id}")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def handoff(engine: CallersEngineDep, project: ProjectInPath, handoff_id: str) -> Response:
    return screen("handoff", project=project, handoff=engine.recording.handoffs.detail(handoff_id))


@router.get("/search")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def search_everywhere(engine: CallersEngineDep, q: str = "", tag: str = "") -> Response:
    engine.recording.catch_up()
    return _results(engine, None, q, tag)


@router.get("/{workspace}/{name}/search")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def search(
    engine: CallersEngineDep, project: ProjectInPath, q: str = "", tag: str = ""
) -> Response:
    return _results(engine, project, q, tag)


def _results(engine: EngineLike, project: Project | None, text: str, tag: str) -> Response:
    projects = (project, GLOBAL) if project else ()
    asked = query.Query(text=text, projects=projects, tag=tag or None, limit=_ROWS)
    hits = [(hit.key[0], hit) for hit in engine.search.search(asked)]
    return screen("search", project=project, q=text, tag=tag, hits=hits)
