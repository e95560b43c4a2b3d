"""The event stream. To the app it sends nothing while nothing happens, so the app never wakes."""

import asyncio
import json
from collections.abc import AsyncIterator

from fastapi import Request
from fastapi.responses import StreamingResponse

from ai_memory.api.access import Access
from ai_memory.api.dependencies import AccessDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.common.broadcast import Message
from ai_memory.team_client.protocol import HEARTBEAT_SECONDS
from ai_memory.team_server.rights import Rights

router = new_router()

# A listener this far behind is cut off. It reconnects, and reads the state afresh.
MAX_BACKLOG = 10_000


@router.get("/api/events")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
async def stream_events(request: Request, access: AccessDep) -> StreamingResponse:
    """Server-sent events. Each is a JSON object with a `topic`; the first is `hello`."""
    return StreamingResponse(_messages(request, access), media_type="text/event-stream")


async def _messages(request: Request, access: Access) -> AsyncIterator[str]:
    loop, rights = asyncio.get_running_loop(), Rights(access.users, request.state.user)
    queue: asyncio.Queue[Message | None] = asyncio.Queue()
    queue.put_nowait({"topic": "hello"})
    stopper = asyncio.create_task(request.app.state.stopping.wait())
    stopper.add_done_callback(lambda _: queue.put_nowait(None))

    heartbeat_seconds = None if request.state.is_local else HEARTBEAT_SECONDS

    def listen(message: Message) -> None:
        if rights.hears(message):
            loop.call_soon_threadsafe(queue.put_nowait, message)

    try:
        with request.app.state.engine.broadcast.listening(listen):
            while queue.qsize() < MAX_BACKLOG:
                try:
                    async with asyncio.timeout(heartbeat_seconds):
                        message = await queue.get()
                except TimeoutError:
                    yield ":\n\n"
                    continue
                is_revoked = (
                    not request.state.is_local and access.user_with(request.state.digest) is None
                )
                if not message or is_revoked:
                    return
                yield f"data: {json.dumps(message)}\n\n"
    finally:
        stopper.cancel()
