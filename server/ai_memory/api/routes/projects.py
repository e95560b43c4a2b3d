"""Which project a folder belongs to, and changing that."""

import threading

from fastapi import BackgroundTasks, FastAPI, Request
from pydantic import BaseModel

from ai_memory.api.dependencies import AccessDep, EngineDep, checked_path, routed_server
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.projects import AtStart, MergeResult, MergeStarted, NoMerge, ProjectView
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.merging.plan import outcome_file, plan_file
from ai_memory.merging.request import plan_merge, plan_rename
from ai_memory_hooks.locations import STARTING_FLAG

router = new_router("/api/project")

_one_request_at_a_time = threading.Lock()


class Merge(BaseModel):
    """Each is `NAME` or `WORKSPACE/NAME`. One that is left out is the project of `cwd`."""

    source: str = ""
    target: str = ""
    rename: bool = False


@router.get("")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def show_project(request: Request, engine: EngineDep, cwd: str) -> ProjectView:
    place = engine.projects.resolve(checked_path(cwd))
    offers = HandoffSettings.load(engine.folder).only_offers(place.project)
    checkouts = engine.projects.checkouts()
    return {
        **place.project.scope,
        "worktree": place.worktree,
        "main": place.main,
        "resolved_by": place.resolved_by,
        "origin": place.origin,
        "machine": place.machine,
        "unconfirmed": str(place.unconfirmed) if place.unconfirmed else None,
        "folder": str(engine.folder.wiki / str(place.project)),
        "server": routed_server(request, cwd) or None,
        "at_start": "offer" if offers else "claim",
        "checkouts": [path for path, project in checkouts.items() if project == place.project],
        "relatives": {str(each): why for each, why in engine.projects.relatives(cwd).items()},
    }


@router.post("")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def change_project(
    request: Request,
    engine: EngineDep,
    cwd: str,
    confirm: bool = False,
    at_start: AtStart | None = None,
) -> ProjectView:
    """`confirm` lets this checkout share the project that its marker names."""
    name = str(engine.projects.resolve(checked_path(cwd), remember=True, confirm=confirm).project)
    if at_start:
        offer_in = [
            other for other in HandoffSettings.load(engine.folder).offer_in if other != name
        ]
        if at_start == "offer":
            offer_in.append(name)
        HandoffSettings.save(engine.folder, offer_in=offer_in)
    return show_project(request, engine, cwd)


@router.post("/split")
@RoutePolicy(Who.OWNER, Routed.REFUSE, remedy="Name another project in .ai-memory.toml.")
def split_project(request: Request, engine: EngineDep, cwd: str) -> ProjectView:
    """Give this checkout a project of its own. Its sessions and handoffs go with it."""
    engine.projects.split(checked_path(cwd))
    return show_project(request, engine, cwd)


@router.post("/merge")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def merge_projects(
    request: Request,
    engine: EngineDep,
    access: AccessDep,
    tasks: BackgroundTasks,
    merge: Merge,
    cwd: str,
) -> MergeStarted:
    """The server pauses to do it. Ask for the outcome until that has this answer's `id`.

    The `id` is null if there is nothing left to do.
    """
    with _one_request_at_a_time:
        here = engine.projects.resolve(checked_path(cwd)).project
        make_plan = plan_rename if merge.rename else plan_merge
        if not (plan := make_plan(engine, merge.source, merge.target, here)):
            return {"id": None}
        if here == plan.source or (here == plan.target and not plan.is_rename):
            engine.projects.resolve(cwd, remember=True)
        outcome_file(engine.folder).write(None)
        plan_file(engine.folder).write(plan)
    action = "project.rename" if plan.is_rename else "project.merge"
    access.audit.record("", action, plan.source, str(plan.target))
    # Tells hooks that a server is on its way, so that they start no other.
    (engine.folder.run / STARTING_FLAG).touch()
    tasks.add_task(_pause, request.app)
    return {"id": plan.id}


@router.get("/merge")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def last_merge(engine: EngineDep) -> MergeResult | NoMerge:
    outcome = outcome_file(engine.folder).read()
    if not outcome:
        return {"id": None}
    return {
        "id": outcome.id,
        "source": outcome.source,
        "target": outcome.target,
        "pages": outcome.pages,
        "kept_both": outcome.kept_both,
        "is_restricted": outcome.is_restricted,
        "problem": outcome.problem,
        "remedy": outcome.remedy,
    }


async def _pause(app: FastAPI) -> None:
    app.state.restarts = True
    app.state.stopping.set()
