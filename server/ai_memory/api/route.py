"""How a route is declared: who may call it, and what it does for a routed repository."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, TypeVar

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette import routing

if TYPE_CHECKING:
    from ai_memory.team_client.sync import ServerSync

Endpoint = TypeVar("Endpoint")
# Takes a team server's answer, and gives it as it holds on this machine.
Localiser = Callable[["ServerSync", Any], object]

_POLICY_ATTRIBUTE = "route_policy"
_RUN_IT_THERE = "Have its owner run this there."


class Who(Enum):
    TOKEN = auto()  # The owner, with the token itself: the local key will not do.
    OWNER = auto()
    MEMBER = auto()  # And the owner. Such a route takes `CallersEngineDep`.
    ANYONE = auto()


class Routed(Enum):
    """What happens to a request that names a repository which is routed to a team server."""

    REFUSE = auto()
    RELAY = auto()  # The team server answers it.
    LOCAL = auto()  # The route answers it here.


@dataclass(frozen=True)
class RoutePolicy:
    """The defaults close a route that states nothing."""

    who: Who = Who.OWNER
    routed: Routed = Routed.REFUSE
    remedy: str = _RUN_IT_THERE  # For a refusal.
    localise: Localiser | None = None  # For a relayed answer.
    audited: bool = True  # Whether a team's audit log notes each POST to this owner's route.

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        setattr(endpoint, _POLICY_ATTRIBUTE, self)
        return endpoint


def policy_of(route: routing.Route) -> RoutePolicy:
    return getattr(route.endpoint, _POLICY_ATTRIBUTE, RoutePolicy())


class Route(APIRoute):
    """mypy checks an answer against its annotation. FastAPI neither checks nor drops a field."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # With `Any`, pydantic still writes the JSON. With `None`, a walk in Python would.
        options["response_model"] = Any
        super().__init__(path, endpoint, **options)


def new_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=Route)


class RouteTable:
    """Finds a request's policy before the request is routed, or its body is read."""

    def __init__(self, routers: Iterable[APIRouter]) -> None:
        """Give the routers in the app's own order, so that both choose the same route."""
        self._routes = [
            route
            for router in routers
            for route in router.routes
            if isinstance(route, routing.Route)
        ]

    def find(self, method: str, path: str) -> tuple[RoutePolicy, dict[str, str]]:
        """The policy, and the parameters in the path."""
        if found := self._match(method, path):
            return found
        # The app answers a stray slash with a redirect to the route.
        if found := self._match(method, path.rstrip("/")):
            return RoutePolicy(found[0].who, Routed.LOCAL), {}
        return RoutePolicy(), {}

    def _match(self, method: str, path: str) -> tuple[RoutePolicy, dict[str, str]] | None:
        for route in self._routes:
            if route.methods and method not in route.methods:
                continue
            if match := route.path_regex.match(path):
                return policy_of(route), match.groupdict()
        return None
