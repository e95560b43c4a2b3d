"""The event stream. It sends nothing while nothing happens, so an idle listener never wakes."""

import asyncio
import json
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from ai_memory.api.dependencies import EngineDep
from ai_memory.broadcast import Broadcast, Message

router = APIRouter()

# A listener this far behind is cut off. It reconnects, and reads the state afresh.
MAX_BACKLOG = 10_000


@router.get("/api/events")
async def stream_events(request: Request, engine: EngineDep) -> StreamingResponse:
    """Server-sent events. Each is a JSON object with a `topic`; the first is `hello`."""
    messages = _messages(engine.broadcast, request.app.state.stopping)
    return StreamingResponse(messages, media_type="text/event-stream")


async def _messages(broadcast: Broadcast, stopping: asyncio.Event) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[Message | None] = asyncio.Queue()
    queue.put_nowait({"topic": "hello"})
    stopper = asyncio.create_task(stopping.wait())
    stopper.add_done_callback(lambda _: queue.put_nowait(None))

    def listen(message: Message) -> None:
        loop.call_soon_threadsafe(queue.put_nowait, message)

    try:
        with broadcast.listening(listen):
            while (message := await queue.get()) and queue.qsize() < MAX_BACKLOG:
                yield f"data: {json.dumps(message)}\n\n"
    finally:
        stopper.cancel()
