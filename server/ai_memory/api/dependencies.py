"""What routes ask for."""

import os
from typing import Annotated

from fastapi import Depends, Request
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from ai_memory.api.access import Access
from ai_memory.engine import Engine
from ai_memory.projects.project import Place, Project
from ai_memory.projects.routing import Routing
from ai_memory.team_client.protocol import CHECKOUT_HEADER, RemoteCheckout
from ai_memory.team_client.servers import TeamServers
from ai_memory.team_server.caller import Caller
from ai_memory.team_server.engine_like import EngineLike
from ai_memory.team_server.member_engine import MemberEngine
from ai_memory.team_server.rights import Rights, only_for_root
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.connection import SERVER_HEADER
from ai_memory_hooks.errors import UserError


def engine_for(request: Request, place: Place | None = None) -> EngineLike:
    """The engine as this caller may see it. With no team, that is the engine itself."""
    engine: Engine = request.app.state.engine
    access: Access = request.app.state.access
    if not place and (stated := request.headers.get(CHECKOUT_HEADER)):
        try:
            checkout = RemoteCheckout.model_validate_json(stated)
        except ValidationError as error:
            raise UserError(f"{CHECKOUT_HEADER} is not valid.", remedy="Leave it out.") from error
        place = place_of(request, checkout, remember=request.method != "GET")
    if not place and not access.users.by_name:
        return engine
    caller = Caller(Rights(access.users, request.state.user), access.audit, place)
    return MemberEngine(engine, caller)


def is_remote(engine: EngineLike) -> bool:
    """Whether the engine serves a caller whose files are on another machine."""
    return isinstance(engine, MemberEngine) and engine.is_remote


def place_of(request: Request, checkout: RemoteCheckout, *, remember: bool = False) -> Place:
    """Where a checkout on the caller's machine belongs here."""
    engine: Engine = request.app.state.engine
    report = checkout.report(request.state.user)
    project = engine.projects.of_origin(checkout.project, checkout.origin, report)
    rights = Rights(request.app.state.access.users, request.state.user)
    if remember and rights.level(project) == "write":
        project = engine.projects.of_origin(
            checkout.project, checkout.origin, report, remember=True
        )
    how = checkout.origin.partition(":")[0] or "marker"
    return Place(project, checkout.stand_in, checkout.stand_in, how, machine=checkout.machine)


def owners_engine(request: Request) -> Engine:
    """The engine with no check of rights. A members' route that asks for it stays closed."""
    if request.state.user:
        raise only_for_root()
    engine: Engine = request.app.state.engine
    return engine


async def _engine(request: Request) -> Engine:
    """Being async spares the request a trip to a worker thread."""
    return owners_engine(request)


async def _callers_engine(request: Request) -> EngineLike:
    if CHECKOUT_HEADER in request.headers:  # Finding its project may wait for a file's lock.
        return await run_in_threadpool(engine_for, request)
    return engine_for(request)


async def _access(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


async def _team_servers(request: Request) -> TeamServers:
    engine: Engine = request.app.state.engine
    return engine.team_servers


EngineDep = Annotated[Engine, Depends(_engine)]
CallersEngineDep = Annotated[EngineLike, Depends(_callers_engine)]
AccessDep = Annotated[Access, Depends(_access)]
TeamServersDep = Annotated[TeamServers, Depends(_team_servers)]


def is_full_path(path: str) -> bool:
    is_absolute = os.path.isabs(path) or path.startswith("/")
    return is_absolute and "\0" not in path and len(path) <= 4096


def checked_path(path: str) -> str:
    if not is_full_path(path):
        raise UserError(f"{path[:200]!r} is not an absolute path.", remedy="Give the full path.")
    return path


def routed_server(request: Request, cwd: str) -> str:
    """The team server that keeps this folder's memory, or "" for this one."""
    folder = request.app.state.access.folder
    policy = Policy(checked_path(cwd), str(folder.root))
    return Routing(folder).route(
        policy.server or request.headers.get(SERVER_HEADER, ""), policy.folder
    )


def _optional_project(
    request: Request,
    engine: CallersEngineDep,
    cwd: str | None = None,
    workspace: str | None = None,
    project: str | None = None,
) -> Project | None:
    if project:
        return engine.projects.named(workspace, project)
    if not cwd:
        return None
    # Only a write makes a folder's project lasting.
    here = engine.projects.resolve(checked_path(cwd), remember=request.method != "GET").project
    return engine.projects.named(workspace, here.name) if workspace else here


OptionalProjectDep = Annotated[Project | None, Depends(_optional_project)]


async def _project(project: OptionalProjectDep) -> Project:
    if project is None:
        raise UserError("No project was named.", remedy="Pass `cwd`, or `workspace` and `project`.")
    return project


ProjectDep = Annotated[Project, Depends(_project)]
