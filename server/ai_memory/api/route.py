"""How a route is declared."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute


class Route(APIRoute):
    """mypy checks an answer against its annotation. FastAPI neither checks nor drops a field."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # With `Any`, pydantic still writes the JSON, which is far quicker than with `None`.
        options["response_model"] = Any
        super().__init__(path, endpoint, **options)


def new_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=Route)
