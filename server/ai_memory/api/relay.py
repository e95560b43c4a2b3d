"""Passes a local request about a routed repository on to that repository's server."""

import contextlib
import json
import re
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ai_memory.api.dependencies import routed_server
from ai_memory.api.guard import error_response
from ai_memory.engine import Engine
from ai_memory.projects.routing import Routing
from ai_memory.team_client.protocol import CHECKOUT_HEADER, RemoteCheckout
from ai_memory.team_client.servers import TeamServers
from ai_memory_hooks.errors import NotFoundError, UserError

_BY_FOLDER = re.compile(r"/mcp|/api/(search|pages/.*|handoffs|sessions|web/link)")
_BY_ID = re.compile(r"/api/handoffs/([0-9a-fA-F]+)(/[\w-]+)?")
_PASSED_HEADERS = ("accept", "content-type", "mcp-", "x-memory-")
_CATCH_UP_SECONDS = 5


class Relay:
    """It never falls back: if that server cannot answer, neither can this one."""

    def __init__(self, app: ASGIApp, engine: Engine, remotes: TeamServers) -> None:
        self._app, self._engine, self._remotes = app, engine, remotes
        self._servers = Routing(engine.folder)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if not (_BY_FOLDER.fullmatch(path) or _BY_ID.fullmatch(path)) or scope["state"]["user"]:
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            names = await run_in_threadpool(self._candidates, request)
            if not names:
                return await self._app(scope, receive, send)
            response = await run_in_threadpool(self._relay, request, await request.body(), names)
        except UserError as error:
            response = error_response(error)
        return await response(scope, receive, send)

    def _candidates(self, request: Request) -> list[str]:
        if CHECKOUT_HEADER in request.headers:  # It has been relayed once already.
            return []
        if named := _BY_ID.fullmatch(request.url.path):
            names = [server.name for server in self._servers.all()]
            with contextlib.suppress(NotFoundError):
                return [] if not names or self._engine.recording.handoffs.get(named[1]) else names
            heard = [v["server"] for v in self._remotes.handoffs() if v["id"].startswith(named[1])]
            return heard[:1] or names
        if not (cwd := request.query_params.get("cwd")):
            return []
        name = routed_server(request, cwd)
        return [name] if name else []

    def _relay(self, request: Request, body: bytes, names: list[str]) -> Response:
        query = dict(request.query_params)
        headers = {k: v for k, v in request.headers.items() if k.startswith(_PASSED_HEADERS)}
        if cwd := query.get("cwd"):
            place = self._engine.projects.resolve(cwd, remember=True)
            checkout = RemoteCheckout.of(self._engine.projects, self._remotes.outbox.machine, place)
            headers[CHECKOUT_HEADER] = json.dumps(checkout.model_dump(mode="json"))
            query["cwd"] = checkout.stand_in
            # So that the answer knows of all that was captured here. Reading needs no write grant.
            with contextlib.suppress(UserError):
                self._remotes.line(names[0]).send(_CATCH_UP_SECONDS, worktree=place.worktree)
        for name in names:
            line = self._remotes.line(name)
            target = f"{request.url.path}?{urlencode(query)}"
            answer = line.link().send(request.method, target, body, headers=headers)
            if answer.status_code != NotFoundError.status:
                break
        if not (answer.is_success and request.url.path.startswith("/api/handoffs")):
            return Response(
                answer.content, answer.status_code, media_type=answer.headers.get("content-type")
            )
        found = answer.json()
        if "handoffs" in found:
            return JSONResponse({"handoffs": list(map(line.localised, found["handoffs"]))})
        return JSONResponse(line.localised_detail(found))
