"""`/mcp`: the memory tools over stateless HTTP."""

import importlib

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ai_memory.api.route import new_router

router = new_router()


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The first import takes a second, during which hooks must still be answered.
        protocol = await run_in_threadpool(importlib.import_module, "ai_memory.api.mcp.protocol")
        await protocol.handle(scope, receive, send)


def install(app: FastAPI) -> None:
    app.router.routes.append(Route("/mcp", _Endpoint()))
