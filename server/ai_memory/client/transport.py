"""Requests to this data folder's server, and the errors that its refusals become."""

import json
import os
from collections.abc import Mapping
from typing import Any, Protocol
from urllib.parse import urlencode

from ai_memory_hooks import errors
from ai_memory_hooks.connection import Connection
from ai_memory_hooks.errors import UnavailableError, UserError

_ERRORS = {
    kind.status: kind for kind in UserError.__subclasses__() if kind.__module__ == errors.__name__
}


class Transport(Protocol):
    """The way to one server: this machine's own, or a team's."""

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Mapping[str, object] | None = None,
        timeout: float | None = ...,
    ) -> Any: ...


class Calls:
    """The typed calls of one topic."""

    def __init__(self, transport: Transport) -> None:
        self._request = transport.request


class LocalTransport:
    def __init__(
        self, data_dir: str | os.PathLike[str], *, token: str | None = None, autostart: bool = True
    ) -> None:
        budget = 30 if autostart else 0
        self._connection = Connection(os.fspath(data_dir), token=token, start_budget=budget)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Mapping[str, object] | None = None,
        headers: dict[str, str] | None = None,
        timeout: float | None = 120,
    ) -> Any:
        content = b"" if body is None else json.dumps(body).encode()
        response = self._connection.request(
            method, target_of(path, params), content, headers=headers, timeout=timeout
        )
        if response.status >= 400:
            raise error_in(response.status, response.body)
        return json.loads(response.body) if response.body else None


def target_of(path: str, params: Mapping[str, object] | None) -> str:
    """Parameters that are None are left out."""
    given = {name: value for name, value in (params or {}).items() if value is not None}
    if not given:
        return path
    return f"{path}?{urlencode(given, doseq=True, errors='replace')}"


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
