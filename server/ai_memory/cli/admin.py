"""Reaches the routes that manage users: on this machine with its token, or on a named server."""

import os
from typing import Annotated

import typer

from ai_memory.cli.common import prepared_folder, scope
from ai_memory.client import Client
from ai_memory.client.team import AdminCalls
from ai_memory.contract.common import Where
from ai_memory.projects.routing import Routing
from ai_memory.storage.credentials import read_token
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import SERVER_VARIABLE

ServerOption = Annotated[
    str | None, typer.Option("--server", help="A remote server for which you hold the token.")
]


def admin_calls(server: str | None) -> AdminCalls:
    folder = prepared_folder()
    name = _remote_name(folder, server)
    if not name:
        return Client(folder.root, token=read_token(folder)).admin
    from ai_memory.team_client.http import ServerHttp

    routing = Routing(folder)
    remote = routing.get(name)
    return AdminCalls(ServerHttp(remote, routing.token(remote)))


def admin_scope(server: str | None, workspace: str | None, project: str | None) -> Where:
    """Like `scope`, but a remote server must be given the project's name."""
    if not _remote_name(prepared_folder(), server):
        return scope(workspace, project)
    if not project:
        raise UserError("A remote server does not know this folder.", remedy="Pass --project.")
    return {"workspace": workspace, "project": project}


def _remote_name(folder: DataFolder, server: str | None) -> str | None:
    asked = server or os.environ.get(SERVER_VARIABLE)
    if not asked:
        return None
    return Routing(folder).route(asked, str(folder.root))
