"""For routes that read files of this machine which the caller names."""

from typing import Annotated

from fastapi import Depends, Request

from ai_memory.api.dependencies import checked_path
from ai_memory.engine import Engine
from ai_memory.transcripts.formats import FORMATS
from ai_memory.transcripts.transcript import Transcript
from ai_memory_hooks.errors import ForbiddenError, UserError


async def _local_engine(request: Request) -> Engine:
    """Nobody else may have this machine's files read."""
    if not request.state.is_local:
        raise ForbiddenError(
            "This works only for the server's own user.", remedy="Use the CLI on that machine."
        )
    engine: Engine = request.app.state.engine
    return engine


LocalEngineDep = Annotated[Engine, Depends(_local_engine)]


def checked_transcripts(transcripts: list[Transcript]) -> list[Transcript]:
    for transcript in transcripts:
        checked_path(transcript.path)
        check_agent(transcript.agent)
    return transcripts


def check_agent(agent: str) -> None:
    if agent not in FORMATS:
        raise UserError(
            f"The files of {agent[:40]!r} cannot be read.",
            remedy=f"Use one of: {', '.join(FORMATS)}.",
        )
