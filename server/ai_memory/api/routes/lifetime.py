"""Ending this run of the server."""

import asyncio
import os

from fastapi import Request, Response

from ai_memory.api.dependencies import AccessDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.status import Stopping, Upgrading
from ai_memory_hooks import __version__
from ai_memory_hooks.program import installed_version

router = new_router("/api")


@router.post("/stop")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
async def stop(request: Request) -> Stopping:
    """Exit cleanly. Windows has no signal for that."""
    request.app.state.stopping.set()
    return {"pid": os.getpid()}


@router.post("/upgrade")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
async def upgrade(request: Request, response: Response, access: AccessDep) -> Upgrading:
    """Start over, with 202, if this server's own installation now holds another version."""
    installed = await asyncio.to_thread(installed_version, str(access.folder.root))
    if installed not in ("", __version__):
        request.app.state.restarts, response.status_code = True, 202
        request.app.state.stopping.set()
    return {"restarting": request.app.state.restarts}
