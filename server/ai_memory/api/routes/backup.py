from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body

from ai_memory.api.dependencies import EngineDep, checked_folder
from ai_memory.json_object import Json
from ai_memory.team.backup import back_up

router = APIRouter()


@router.post("/api/backup")
def backup(engine: EngineDep, to: Annotated[str, Body(embed=True)]) -> Json:
    """Write an archive to a path on the server's own disk."""

    @contextmanager
    def frozen() -> Iterator[None]:
        engine.memory.catch_up()
        with engine.memory.held(), engine.wiki.held():
            yield

    return {"file": to, "files": back_up(engine.folder, Path(checked_folder(to)), frozen)}
