"""Capture choices and the folders they apply to."""

import os
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ai_memory.api.dependencies import EngineDep, checked_path
from ai_memory.common.json_object import Json
from ai_memory.projects.already_recorded import already_recorded
from ai_memory.projects.capture_status import capture_state, choose_for_folder, folder_state
from ai_memory.recording.views import timestamp
from ai_memory_hooks.capture.choices import CaptureChoices, set_mode

router = APIRouter(prefix="/api")


class CaptureChange(BaseModel):
    """Whatever is left out stays as it is. `capture` and `ignore_paths` are for `path`."""

    mode: Literal["allowlist", "denylist"] | None = None
    paused: bool | None = None
    minutes: Annotated[float | None, Field(gt=0, le=1_000_000)] = None
    path: str | None = None
    capture: bool | None = None
    ignore_paths: list[str] | None = None


@router.get("/capture")
def show_capture(engine: EngineDep, path: str | None = None) -> Json:
    """With `path`, also whether that folder is captured, and why."""
    here = folder_state(engine.folder, checked_path(path)) if path else {}
    return capture_state(engine.folder) | here


@router.post("/capture")
def change_capture(engine: EngineDep, change: CaptureChange) -> Json:
    data_dir = str(engine.folder.root)
    if change.mode:
        set_mode(data_dir, change.mode)
    if change.paused is not None:
        choices = CaptureChoices(data_dir)
        choices.pause(change.minutes) if change.paused else choices.resume()
    here = {}
    if change.path:
        given = change.model_dump(include={"capture", "ignore_paths"})
        here = choose_for_folder(engine.folder, checked_path(change.path), **given)
        if change.capture is False:
            past = already_recorded(engine.folder, engine.projects, here["path"])
            here["already_recorded"] = past
    return capture_state(engine.folder) | here


@router.get("/repositories")
def list_repositories(engine: EngineDep) -> Json:
    """Folders that had a session or have a choice, the most recently used first."""
    last_used = engine.recording.last_active_by_project()
    projects = engine.projects.checkouts()
    chosen = CaptureChoices(str(engine.folder.root)).folders
    found = []
    for path in dict.fromkeys([*filter(os.path.isdir, projects), *chosen]):
        project = projects.get(path) or engine.projects.resolve(path).project
        last_at = timestamp(last_used[project]) if project in last_used else None
        names = {
            "name": os.path.basename(path),
            **project.scope,
        }
        found.append(folder_state(engine.folder, path) | names | {"last_at": last_at})
    return {"repositories": sorted(found, key=lambda row: row["last_at"] or "", reverse=True)}
