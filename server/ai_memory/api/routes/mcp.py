"""`/mcp`: the memory tools over stateless HTTP."""

import importlib

from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from ai_memory.api.route import Routed, RoutePolicy, Who, new_router

router = new_router()


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The first import takes a second, during which hooks must still be answered.
        protocol = await run_in_threadpool(importlib.import_module, "ai_memory.api.mcp.protocol")
        await protocol.handle(scope, receive, send)


_endpoint = RoutePolicy(Who.MEMBER, Routed.RELAY)(_Endpoint())
# It takes every method, and Starlette calls an object as an ASGI app.
router.add_route("/mcp", _endpoint)  # type: ignore[arg-type]
