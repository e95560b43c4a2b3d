from typing import Annotated

from fastapi import APIRouter, Body, Query

from ai_memory.api.dependencies import checked_path
from ai_memory.api.own_files import OwnersEngineDep, checked_transcripts
from ai_memory.api.workstream_views import list_workstreams
from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Transcript
from ai_memory.workstreams.settling import settle

router = APIRouter(prefix="/api/workstreams")


@router.get("")
def workstreams(
    engine: OwnersEngineDep,
    cwd: str | None = None,
    search: Annotated[str, Query(max_length=1000)] = "",
    limit: Annotated[int, Query(ge=1)] = 50,
) -> Json:
    """Those of `cwd`'s checkout, or of all. The one last run comes first."""
    worktree = engine.projects.resolve(checked_path(cwd)).worktree if cwd else None
    return {"workstreams": list_workstreams(engine, worktree, search, limit)}


@router.post("/{workstream_id}/settle")
def settle_run(
    engine: OwnersEngineDep,
    workstream_id: str,
    started_at: Annotated[float, Body()],
    transcripts: Annotated[list[Transcript], Body()],
) -> Json:
    """For the runner, once its agent has exited."""
    checked, was_purged = checked_transcripts(transcripts), engine.upkeep.purging.was_purged
    settle(engine.folder, engine.recording, workstream_id, started_at, checked, was_purged)
    engine.broadcast.publish("workstream", id=workstream_id)
    return {}
