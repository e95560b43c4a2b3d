"""Capture choices and the folders they apply to."""

import os
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ai_memory.api.dependencies import EngineDep, checked_path
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.api.views import capture_report
from ai_memory.contract.capture import CaptureReport, RepositoryList, RepositoryView
from ai_memory.projects.already_recorded import already_recorded
from ai_memory.projects.capture_status import choose_for_folder, folder_state
from ai_memory.recording.views import timestamp
from ai_memory_hooks.capture.choices import CaptureChoices, set_mode

router = new_router("/api")


class CaptureChange(BaseModel):
    """Whatever is left out stays as it is. `capture` and `ignore_paths` are for `path`."""

    mode: Literal["allowlist", "denylist"] | None = None
    paused: bool | None = None
    minutes: Annotated[float | None, Field(gt=0, le=1_000_000)] = None
    path: str | None = None
    capture: bool | None = None
    ignore_paths: list[str] | None = None


@router.get("/capture")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def show_capture(engine: EngineDep, path: str | None = None) -> CaptureReport:
    """With `path`, also whether that folder is captured, and why."""
    here = folder_state(engine.folder, checked_path(path)) if path else None
    return capture_report(engine.folder, here)


@router.post("/capture")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def change_capture(engine: EngineDep, change: CaptureChange) -> CaptureReport:
    data_dir = str(engine.folder.root)
    if change.mode:
        set_mode(data_dir, change.mode)
    if change.paused:
        CaptureChoices(data_dir).pause(change.minutes)
    elif change.paused is not None:
        CaptureChoices(data_dir).resume()
    if not change.path:
        return capture_report(engine.folder, None)
    here = choose_for_folder(
        engine.folder,
        checked_path(change.path),
        capture=change.capture,
        ignore_paths=change.ignore_paths,
    )
    report = capture_report(engine.folder, here)
    if change.capture is False:
        report["already_recorded"] = already_recorded(engine.folder, engine.projects, here["path"])
    return report


@router.get("/repositories")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def list_repositories(engine: EngineDep) -> RepositoryList:
    """Folders that had a session or have a choice, the most recently used first."""
    last_used = engine.recording.last_active_by_project()
    projects = engine.projects.checkouts()
    chosen = CaptureChoices(str(engine.folder.root)).folders
    found: list[RepositoryView] = []
    for path in dict.fromkeys([*filter(os.path.isdir, projects), *chosen]):
        project = projects.get(path) or engine.projects.resolve(path).project
        last_at = timestamp(last_used[project]) if project in last_used else None
        state = folder_state(engine.folder, path)
        found.append({**state, **project.scope, "name": os.path.basename(path), "last_at": last_at})
    return {"repositories": sorted(found, key=lambda row: row["last_at"] or "", reverse=True)}
