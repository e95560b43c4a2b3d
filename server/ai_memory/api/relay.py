"""Relays or refuses a request about a routed repository, as the route's policy says."""

import re

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ai_memory.api.destination import Destination, destination_of, named_in, team_project
from ai_memory.api.guard import error_response
from ai_memory.api.posted_events import is_on
from ai_memory.api.route import Routed, RoutePolicy, Who
from ai_memory.engine import Engine
from ai_memory.projects.routing import Routing
from ai_memory.team_client.protocol import CHECKOUT_HEADER
from ai_memory_hooks.errors import ConflictError, NotFoundError, UserError

_PASSED_HEADERS = ("accept", "content-type", "mcp-", "x-memory-")
_CATCH_UP_SECONDS = 5
_HANDOFF_ID = re.compile(r"[0-9a-fA-F]+")


class Relay:
    """It never falls back: if the team server cannot answer, neither can this one."""

    def __init__(self, app: ASGIApp, engine: Engine) -> None:
        self._app, self._engine = app, engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _may_be_routed(request := Request(scope, receive)):
            return await self._app(scope, receive, send)
        try:
            response = await self._routed_answer(request)
        except UserError as error:
            response = error_response(error)
        if response:
            return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _routed_answer(self, request: Request) -> Response | None:
        """None if the request is for this server after all."""
        destinations = await run_in_threadpool(self._destinations, request)
        if not destinations:
            return None
        policy: RoutePolicy = request.state.policy
        if policy.routed is Routed.REFUSE:
            raise ConflictError(
                f"This project is kept on the team server {destinations[0].server}, "
                "and that cannot be done from this machine.",
                remedy=policy.remedy,
            )
        return await run_in_threadpool(self._relay, request, await request.body(), destinations)

    def _destinations(self, request: Request) -> list[Destination]:
        if handoff_id := request.state.in_path.get("handoff_id"):
            return [Destination(name) for name in self._servers_that_may_have(handoff_id)]
        query = request.query_params
        if is_on(query, "global") and not query.get("server"):
            return []  # It is about no one repository.
        destination = destination_of(request, named_in(request))
        return [destination] if destination else []

    def _servers_that_may_have(self, handoff_id: str) -> list[str]:
        names = [server.name for server in Routing(self._engine.folder).all()]
        if not names or not _HANDOFF_ID.fullmatch(handoff_id):
            return []
        if self._engine.recording.handoffs.with_id_starting(handoff_id):
            return []
        for view in self._engine.team_servers.handoffs():
            if view["id"].startswith(handoff_id):
                return [view["server"]]
        return names

    def _relay(self, request: Request, body: bytes, destinations: list[Destination]) -> Response:
        headers = {
            name: value
            for name, value in request.headers.items()
            if name.startswith(_PASSED_HEADERS)
        }
        for destination in destinations:
            project = team_project(self._engine, destination)
            if destination.folder:
                project.catch_up(_CATCH_UP_SECONDS)
            answer = project.send(
                request.method, request.url.path, request.query_params, body, headers
            )
            if answer.status_code != NotFoundError.status:
                break
        policy: RoutePolicy = request.state.policy
        if answer.is_success and policy.localise:
            return JSONResponse(policy.localise(project.sync, answer.json()))
        media_type = answer.headers.get("content-type")
        return Response(answer.content, answer.status_code, media_type=media_type)


def _may_be_routed(request: Request) -> bool:
    if request.state.policy.routed is Routed.LOCAL or request.state.policy.who is Who.ANYONE:
        return False
    # A member must not borrow this machine's keys, and a relayed request goes no further.
    return not request.state.user and CHECKOUT_HEADER not in request.headers
