"""Runs the server: its socket, its address file and its exit when nobody needs it."""

import asyncio
import json
import os
import socket
import time
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from ai_memory.api.app import create_app
from ai_memory.api.binding import Listener, ServerSettings
from ai_memory.api.guard import Access
from ai_memory.data_folder import DataFolder
from ai_memory.engine import Engine
from ai_memory.files import write_atomically
from ai_memory_hooks import __version__


class Server(uvicorn.Server):
    def __init__(
        self, app: FastAPI, on_ready: Callable[[], None], unneeded: Callable[[], float]
    ) -> None:
        """`unneeded` gives the seconds until the server could exit; at zero, it does."""
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            loop="asyncio",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._stopping: asyncio.Event = app.state.stopping
        self._on_ready, self._unneeded = on_ready, unneeded
        self._wake: Callable[[], object] = lambda: None

    async def main_loop(self) -> None:
        """In place of uvicorn's, which wakes ten times a second."""
        loop = asyncio.get_running_loop()
        self._wake = lambda: loop.call_soon_threadsafe(self._stopping.set)
        self._on_ready()
        while not self.should_exit and (seconds := self._unneeded()) > 0:
            try:
                await asyncio.wait_for(self._stopping.wait(), seconds)
                break
            except TimeoutError:
                continue
        self._stopping.set()

    def handle_exit(self, sig: int, frame: object) -> None:
        """Uvicorn would raise the signal again, before the engine has closed."""
        self.force_exit, self.should_exit = self.should_exit, True
        self._wake()


def run_server(
    folder: DataFolder,
    listener: Listener,
    settings: ServerSettings,
    is_wanted: Callable[[], bool],
    announce: Callable[[str], None],
) -> None:
    """Serve until stopped. While `is_wanted` is false, being idle for long enough stops it too."""
    access = Access(folder, allowed_hosts=settings.host_names)
    address_file = folder.run / "server.json"
    address = {
        "url": listener.url,
        "pid": os.getpid(),
        "key": access.local_key,
        "run": access.run_id,
        "version": __version__,
        "note": listener.note,
    }

    def on_ready() -> None:
        write_atomically(address_file, json.dumps(address).encode())
        (folder.run / "starting").unlink(missing_ok=True)
        announce(listener.url)

    with Engine(folder) as engine:

        def unneeded() -> float:
            limit = settings.idle_exit_minutes * 60
            idle = time.monotonic() - max(access.last_request, engine.memory.last_activity)
            return limit if is_wanted() or engine.broadcast.has_listeners else limit - idle

        sockets: list[socket.socket] = [listener.socket]
        try:
            Server(create_app(engine, access), on_ready, unneeded).run(sockets)
        finally:
            address_file.unlink(missing_ok=True)
