"""`why` and `log`. Neither is relayed: a routed repository has its journals and git here."""

from typing import Annotated

from fastapi import Query

from ai_memory.api.dependencies import CallersEngineDep, OptionalProjectDep, ProjectDep
from ai_memory.api.history_target import checkout_of, target_of
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.history import Log, Why
from ai_memory.history.log import file_log, project_log, span_of
from ai_memory.history.why import why

router = new_router("/api")


@router.get("/why")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def explain(
    engine: CallersEngineDep,
    project: OptionalProjectDep,
    file: str,
    cwd: str | None = None,
    line: int | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 10,
) -> Why:
    """`file` is a full path, or starts from `cwd`. With only a project, from its root."""
    target = target_of(engine, project, cwd, file)
    engine.recording.catch_up(target.project)  # So that each session has its page.
    return why(engine.recording, target, line, limit)


@router.get("/log")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def log(
    engine: CallersEngineDep,
    project: ProjectDep,
    cwd: str | None = None,
    file: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Log:
    """`since` and `until` are days, as in a search. `limit` counts sessions."""
    span = span_of(since, until, engine.clock())
    engine.recording.catch_up(project)
    if file is not None:
        return file_log(engine.recording, target_of(engine, project, cwd, file), span, limit)
    checkout = checkout_of(engine, project, cwd)
    return project_log(engine.recording, project, checkout, span, limit, engine.folder.root)
