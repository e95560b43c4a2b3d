"""Stands before every route: checks Host, Origin, the credential and the body's size."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from hmac import compare_digest
from secrets import token_hex

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ai_memory import credentials
from ai_memory.data_folder import DataFolder
from ai_memory_hooks.connection import RUN_HEADER
from ai_memory_hooks.errors import ForbiddenError, TooLargeError, UnauthorizedError, UserError

MAX_BODY_BYTES = 10 * 1024 * 1024
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")


@dataclass
class Access:
    """Who may talk to this run of the server."""

    folder: DataFolder
    local_key: str = field(default_factory=credentials.new_secret)
    run_id: str = field(default_factory=lambda: token_hex(8))
    allowed_hosts: tuple[str, ...] = ()
    # Routes that need no credential.
    open_paths: set[str] = field(default_factory=lambda: {"/healthz"})
    # Other ways to prove oneself, such as the web view's cookie.
    also_accept: list[Callable[[Scope], bool]] = field(default_factory=list)
    last_request: float = field(default_factory=time.monotonic)


class MisdirectedError(UserError):
    status = 421


def error_response(error: UserError) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if error.status == UnauthorizedError.status else None
    return JSONResponse({"problem": error.problem, "remedy": error.remedy}, error.status, headers)


class Guard:
    """Middleware, because a mounted app does not inherit FastAPI's dependencies."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                stamp = (RUN_HEADER.encode(), self._access.run_id.encode())
                message["headers"] = [*message.get("headers", ()), stamp]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_origin(headers)
            if scope["path"] not in self._access.open_paths:
                scope.setdefault("state", {})["credential"] = self._credential(scope, headers)
                self._access.last_request = time.monotonic()
            receive = await _within_limit(headers, receive)
        except UserError as error:
            return await error_response(error)(scope, receive, send_stamped)
        return await self._app(scope, receive, send_stamped)

    def _check_origin(self, headers: Headers) -> None:
        """A web page can reach loopback, by a name of its own or by a cross-site request."""
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in (*LOOPBACK_NAMES, *self._access.allowed_hosts):
            raise MisdirectedError(
                "This server does not answer to that host name.",
                remedy="Use 127.0.0.1, or add the name to AI_MEMORY_ALLOWED_HOSTS.",
            )
        origin = headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != host:
            raise ForbiddenError(
                "Requests from other sites are refused.", remedy="Use the CLI or the app."
            )

    def _credential(self, scope: Scope, headers: Headers) -> str:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            given = credentials.digest(secret.strip())
            is_local = (scope.get("client") or ("",))[0] in LOOPBACK_NAMES
            if is_local and compare_digest(given, credentials.digest(self._access.local_key)):
                return "local-key"
            if compare_digest(given, credentials.token_digest(self._access.folder) or ""):
                return "token"
        if any(accepts(scope) for accepts in self._access.also_accept):
            return "other"
        raise UnauthorizedError(
            "This needs a valid token.",
            remedy="Send `Authorization: Bearer` with `ai-memory token`.",
        )


async def _within_limit(headers: Headers, receive: Receive) -> Receive:
    refusal = TooLargeError("The request is over the limit of 10 MiB.", remedy="Send less at once.")
    if "transfer-encoding" not in headers:
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise refusal
        return receive
    # A body of unstated length has to be read to be measured.
    read: list[Message] = []
    size = 0
    while not read or read[-1].get("more_body"):
        read.append(await receive())
        if (size := size + len(read[-1].get("body", b""))) > MAX_BODY_BYTES:
            raise refusal

    async def replay() -> Message:
        return read.pop(0) if read else await receive()

    return replay
