from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Body

from ai_memory.api.dependencies import EngineDep, checked_path
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.backup.saving import back_up
from ai_memory.contract.status import BackupView

router = new_router()


@router.post("/api/backup")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def backup(engine: EngineDep, to: Annotated[str, Body(embed=True)]) -> BackupView:
    """Write an archive to a path on the server's own disk."""

    @contextmanager
    def frozen() -> Iterator[None]:
        engine.recording.catch_up()
        with engine.recording.held(), engine.wiki.held():
            yield

    saved = back_up(engine.folder, Path(checked_path(to)), frozen)
    return {
        "file": to,
        "files": saved.files,
        "pages": saved.pages,
        "sessions": saved.sessions,
        "left_out": saved.left_out,
    }
