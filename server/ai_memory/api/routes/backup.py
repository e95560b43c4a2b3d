from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body

from ai_memory.api.dependencies import EngineDep, checked_path
from ai_memory.backup.saving import back_up
from ai_memory.common.json_object import Json

router = APIRouter()


@router.post("/api/backup")
def backup(engine: EngineDep, to: Annotated[str, Body(embed=True)]) -> Json:
    """Write an archive to a path on the server's own disk."""

    @contextmanager
    def frozen() -> Iterator[None]:
        engine.recording.catch_up()
        with engine.recording.held(), engine.wiki.held():
            yield

    return {"file": to, **asdict(back_up(engine.folder, Path(checked_path(to)), frozen))}
