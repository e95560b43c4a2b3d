"""How the CLI and the app reach the server. Standard library only, so that it starts fast."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from ai_memory.common.json_object import Json
from ai_memory_hooks import errors
from ai_memory_hooks.connection import Connection
from ai_memory_hooks.errors import UnavailableError, UserError

_STOP_SECONDS = 30
_ERRORS = {
    kind.status: kind for kind in UserError.__subclasses__() if kind.__module__ == errors.__name__
}


class Client:
    """Calls block. An expected failure is raised as the `UserError` that the server met."""

    def __init__(
        self, data_dir: str | os.PathLike[str], *, token: str | None = None, autostart: bool = True
    ) -> None:
        budget = 30 if autostart else 0
        self._connection = Connection(os.fspath(data_dir), token=token, start_budget=budget)

    def get(self, path: str, /, **params: object) -> Any:
        return self.request("GET", path, params=params)

    def post(self, path: str, body: object = None, /, **params: object) -> Any:
        return self.request("POST", path, body, params=params)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: dict[str, object] | None = None,
        headers: dict[str, str] | None = None,
        timeout: float | None = 120,
    ) -> Any:
        """Parameters that are None are left out."""
        given = {name: value for name, value in (params or {}).items() if value is not None}
        target = f"{path}?{urlencode(given, doseq=True, errors='replace')}" if given else path
        content = b"" if body is None else json.dumps(body).encode()
        response = self._connection.request(
            method, target, content, headers=headers, timeout=timeout
        )
        if response.status >= 400:
            raise error_in(response.status, response.body)
        return json.loads(response.body) if response.body else None

    def answers(self, timeout: float) -> bool:
        try:
            self.request("GET", "/healthz", timeout=timeout)
        except UnavailableError:
            return False
        return True

    def events(self) -> Iterator[Json]:
        """Messages as they happen, after one of topic `hello`. Ends when the server stops."""
        status, pieces = self._connection.stream("GET", "/api/events", timeout=None)
        if status >= 400:
            raise error_in(status, b"".join(pieces))
        pending = b""
        for piece in pieces:
            *lines, pending = (pending + piece).split(b"\n")
            yield from (json.loads(line[6:]) for line in lines if line.startswith(b"data: "))


def error_in(status: int, body: bytes) -> UserError:
    kind = _ERRORS.get(status, UnavailableError if status >= 500 else UserError)
    try:
        answer = json.loads(body)
        return kind(answer["problem"], remedy=answer["remedy"])
    except (ValueError, KeyError, TypeError):
        return kind(
            f"The server answered {status}.",
            remedy="See logs/server.log in the data folder.",
        )


def stop_server(data_dir: str | os.PathLike[str]) -> bool:
    """Ask this data folder's server to exit, and wait until it has. False if none was running."""
    import psutil

    try:
        pid = Client(data_dir, autostart=False).post("/api/stop")["pid"]
    except UnavailableError:
        return False
    deadline = time.monotonic() + _STOP_SECONDS
    with contextlib.suppress(psutil.NoSuchProcess):
        server = psutil.Process(pid)
        # A server whose parent has not collected it yet lingers as a zombie.
        while server.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.05)
    return True
