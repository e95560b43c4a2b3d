from typing import Annotated, Literal

from fastapi import APIRouter, Query

from ai_memory.api.dependencies import EngineDep, OptionalProjectDep
from ai_memory.memory.views import Json, handoff_view
from ai_memory.sessions.events import Change

router = APIRouter(prefix="/api/handoffs")


@router.get("")
def list_handoffs(
    engine: EngineDep,
    project: OptionalProjectDep,
    every_state: Annotated[bool, Query(alias="all")] = False,
    limit: Annotated[int | None, Query(ge=1)] = None,
) -> Json:
    """Newest first: the claimable ones, or with `all`, those in any state."""
    found = engine.memory.handoffs.find(project, every_state=every_state)
    return {"handoffs": [handoff_view(handoff) for handoff in found[:limit]]}


@router.get("/{handoff_id}")
def show_handoff(engine: EngineDep, handoff_id: str) -> Json:
    return engine.memory.handoffs.detail(handoff_id)


@router.post("/{handoff_id}/{action}")
def change_handoff(
    engine: EngineDep, handoff_id: str, action: Literal["claim", "release", "dismiss", "take-up"]
) -> Json:
    """A claim is the user's, and passes to the next session that starts in its worktree."""
    changed = engine.memory.handoffs.change(handoff_id, Change(action))
    return engine.memory.handoffs.detail(changed.id)
