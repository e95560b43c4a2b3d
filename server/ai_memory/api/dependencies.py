"""What routes ask for."""

import os
from typing import Annotated

from fastapi import Depends, Request

from ai_memory.engine import Engine
from ai_memory.project import Project
from ai_memory_hooks.errors import UserError


async def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


EngineDep = Annotated[Engine, Depends(_engine)]


def checked_folder(path: str) -> str:
    if not os.path.isabs(path) or "\0" in path or len(path) > 4096:
        raise UserError(
            f"{path[:200]!r} is not an absolute path.", remedy="Give a folder's full path."
        )
    return path


def _optional_project(
    request: Request,
    engine: EngineDep,
    cwd: str | None = None,
    workspace: str | None = None,
    project: str | None = None,
) -> Project | None:
    if project:
        return engine.projects.named(workspace, project)
    if not cwd:
        return None
    # Only a write makes a folder's project lasting.
    here = engine.projects.resolve(checked_folder(cwd), remember=request.method != "GET").project
    return engine.projects.named(workspace, here.name) if workspace else here


OptionalProjectDep = Annotated[Project | None, Depends(_optional_project)]


async def _project(project: OptionalProjectDep) -> Project:
    if project is None:
        raise UserError("No project was named.", remedy="Pass `cwd`, or `workspace` and `project`.")
    return project


ProjectDep = Annotated[Project, Depends(_project)]
