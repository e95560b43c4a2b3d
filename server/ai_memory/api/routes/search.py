from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import fastapi

from ai_memory.api.dependencies import CallersEngineDep, EngineDep, OptionalProjectDep, checked_path
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.api.team_search import with_server, with_team_hits
from ai_memory.api.views import problem_views
from ai_memory.contract.search import IndexReport, IndexStatus, SearchResults, SemanticReport
from ai_memory.projects.project import GLOBAL
from ai_memory.search.days import day_of
from ai_memory.search.query import Query
from ai_memory.search.source_paths import as_cited
from ai_memory_hooks.errors import UserError

if TYPE_CHECKING:
    from ai_memory.team_client.sync import ServerSync

router = new_router("/api")


def _localised(sync: "ServerSync", results: SearchResults) -> SearchResults:
    return with_server(sync.name, results)


@router.get("/search")
@RoutePolicy(Who.MEMBER, Routed.RELAY, localise=_localised)
def search(
    request: fastapi.Request,
    engine: CallersEngineDep,
    project: OptionalProjectDep,
    cwd: str | None = None,
    q: str = "",
    limit: int = 10,
    kind: str | None = None,
    tier: str | None = None,
    tag: str | None = None,
    agent: str | None = None,
    file: str | None = None,
    path_prefix: str | None = None,
    since: str | None = None,
    until: str | None = None,
    everywhere: Annotated[bool, fastapi.Query(alias="global")] = False,
    include_expired: bool = False,
    pin_first: bool = False,
    explain: bool = False,
) -> SearchResults:
    """Searches the project and the pages for all projects, or with `global` every project."""
    if not project and not everywhere:
        raise UserError(
            "No project was named.", remedy="Pass `cwd`, `workspace` and `project`, or `global`."
        )
    if file:
        own = [engine.projects.resolve(checked_path(cwd)).worktree] if cwd else []
        file = as_cited(file, [*own, *engine.projects.checkouts()])
    scope = None if everywhere else project
    query = Query(
        text=q,
        projects=(scope, GLOBAL) if scope else (),
        limit=limit,
        kind=kind,
        tier=tier,
        tag=tag,
        agent=agent,
        file=file,
        path_prefix=path_prefix,
        since=day_of(since, "since", datetime.now()),
        until=day_of(until, "until", datetime.now()),
        include_expired=include_expired,
        pin_first=pin_first,
        explain=explain,
    )
    engine.recording.catch_up(scope)
    hits = [hit.to_json() for hit in engine.search.search(query)]
    if scope:
        return {"scope": scope.scope, "hits": hits, "problems": []}
    return with_team_hits(request, hits, query, {**request.query_params, "file": file})


@router.post("/reindex")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def reindex(engine: EngineDep) -> IndexStatus:
    engine.recording.catch_up()
    engine.search.reindex()
    return engine.search.status()


@router.get("/reindex")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def index_state(
    engine: EngineDep, wait: Annotated[float, fastapi.Query(ge=0, le=30)] = 0
) -> IndexReport:
    """Answers once the index is ready, or after `wait` seconds."""
    engine.search.wait(wait)
    problems = problem_views(engine.search.problems())
    return {**engine.search.status(), "pages": engine.wiki.count(), "problems": problems}


@router.get("/semantic")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def semantic_state(engine: EngineDep) -> SemanticReport:
    semantic = engine.search.semantic
    return {**semantic.status(), "problems": problem_views(semantic.problems())}


@router.post("/semantic")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def turn_semantic(
    engine: EngineDep, enabled: Annotated[bool, fastapi.Body(embed=True)]
) -> SemanticReport:
    """Turning it on downloads the model in the background."""
    engine.search.semantic.turn(on=enabled)
    return semantic_state(engine)
