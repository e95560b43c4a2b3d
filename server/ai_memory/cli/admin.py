"""Reaches the routes that manage users: on this machine with its token, or on a named server."""

import json
import os
from typing import Annotated, Any
from urllib.parse import urlencode

import typer

from ai_memory.cli.common import prepared_folder
from ai_memory.client import Client
from ai_memory.projects.routing import Routing
from ai_memory.storage.credentials import read_token
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import SERVER_VARIABLE

ServerOption = Annotated[
    str | None, typer.Option("--server", help="A remote server for which you hold the token.")
]


def administer(server: str | None, path: str, body: object = None, **params: object) -> Any:
    folder = prepared_folder()
    method = "GET" if body is None else "POST"
    servers = Routing(folder)
    asked = server or os.environ.get(SERVER_VARIABLE)
    name = servers.route(asked, str(folder.root)) if asked else None
    if not name:
        client = Client(folder.root, token=read_token(folder))
        return client.request(method, f"/api/admin/{path}", body, params=params)
    from ai_memory.team_client.http import ServerHttp

    if params.pop("cwd", None) and not params.get("project"):
        raise UserError("A remote server does not know this folder.", remedy="Pass --project.")
    query = urlencode({key: value for key, value in params.items() if value is not None})
    remote = servers.get(name)
    link = ServerHttp(remote, servers.token(remote))
    content = b"" if body is None else json.dumps(body).encode()
    return link.call(method, f"/api/admin/{path}?{query}", content)
