"""Joins a team's server, and manages the users of one."""

import contextlib
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ai_memory.cli.admin import ServerOption, admin_calls, admin_scope
from ai_memory.cli.common import (
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    data_folder,
    prepared_folder,
    report,
)
from ai_memory.client import Client
from ai_memory.contract.admin import AccessView, NewKey, UserView
from ai_memory.contract.admin import Level as GrantedLevel
from ai_memory.contract.common import Where
from ai_memory.contract.team import TeamServerState
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.team_client.joining import join
from ai_memory_hooks.errors import UnavailableError

app = typer.Typer()


class Level(StrEnum):
    WRITE = "write"
    READ = "read"
    NONE = "none"


_GRANTS: dict[Level, GrantedLevel | None] = {
    Level.WRITE: "write",
    Level.READ: "read",
    Level.NONE: None,
}


server_app = typer.Typer(
    help="Keep memory on a server of your team's, or your own.", no_args_is_help=True
)
app.add_typer(server_app, name="server")


@server_app.command("add")
def server_add(
    name: str,
    url: str,
    key: Annotated[
        str | None,
        typer.Option(
            "--key",
            "--token",
            "--auth-token",
            help="Else it is asked for, or read from standard input.",
        ),
    ] = None,
    default: Annotated[
        bool, typer.Option("--default", help="Route every repository there.")
    ] = False,
    folders: Annotated[
        list[Path] | None, typer.Option("--folder", exists=True, help="Route this folder there.")
    ] = None,
    ca_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Trust this certificate.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Remember a server. Its key goes to the keyring."""
    folder = prepared_folder()
    if not key:
        key = typer.prompt("Key", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    trusted = os.path.abspath(ca_file) if ca_file else ""
    server = TeamServer(
        name, url, trusted, default, [os.path.abspath(path) for path in folders or ()]
    )
    joined = join(Routing(folder), server, key.strip())
    _tell_local_server()
    if joined["user"]:
        lines = [f"Added {joined['name']}, where you are {joined['user']}."]
    else:
        lines = [f"Added {joined['name']}."]
    if joined["key_in"] == "file":
        lines.append("No keyring was usable, so its key is in an owner-only file.")
    if not default and not folders:
        lines.append(
            f'To route a repository there, put server = "{joined["name"]}" in its .ai-memory.toml.'
        )
    report(as_json, joined, "\n".join(lines + joined["warnings"]))


@server_app.command("list")
def server_list(as_json: JsonFlag = False) -> None:
    """List servers, with their connection and the events that wait for each."""
    answer = client().team_servers.states()
    report(
        as_json,
        answer,
        "\n".join(map(_server_row, answer["servers"])) or "All memory stays on this machine.",
    )


@server_app.command("remove")
def server_remove(name: str) -> None:
    """Forget a server and its key. What was routed there goes to no other."""
    Routing(data_folder()).remove(name.lower())
    _tell_local_server()
    waiting: list[str] = []
    for server in Routing(data_folder()).saved():
        if server.name == name.lower():
            waiting += server.folders
    print(f"Removed {name}.")
    if waiting:
        print(f"Work in {', '.join(waiting)} waits for it. Remove it once more to release them.")


def _tell_local_server() -> None:
    with contextlib.suppress(UnavailableError):
        Client(data_folder().root, autostart=False).team_servers.reload()


def _server_row(state: TeamServerState) -> str:
    if state["connected"]:
        connection = f"connected as {state['user']}"
    else:
        connection = state["problem"] or "connecting"
    notes = [connection, f"{state['backlog']:,} events wait"]
    if state["is_default"]:
        notes.append("default")
    return f"{state['name']}  {state['url'] or 'no address'}  {'; '.join(notes)}"


user_app = typer.Typer(help="Manage the people who share this server.", no_args_is_help=True)
app.add_typer(user_app, name="user")


@user_app.command("add")
def user_add(name: str, server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """Add a user, and print their key once."""
    _show_key(as_json, admin_calls(server).add_user(name))


@user_app.command("key")
def user_key(name: str, server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """Give a user another key, such as for a second machine."""
    _show_key(as_json, admin_calls(server).add_key(name))


@user_app.command("revoke")
def user_revoke(
    name: str,
    key_id: Annotated[str | None, typer.Option("--key", help="Only the key with this id.")] = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Revoke a user's keys, at once. What they wrote stays."""
    answer = admin_calls(server).revoke_keys(name, key_id)
    report(as_json, answer, f"Revoked: {', '.join(answer['revoked']) or 'no key was in use'}.")


@user_app.command("list")
def user_list(server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """List users, with the ids of their keys."""
    answer = admin_calls(server).users()
    rows = [
        f"{user['name']:<16} {', '.join(_keys_in_use(user)) or 'no key'}"
        for user in answer["users"]
    ]
    report(
        as_json, answer, "\n".join(rows) or "No users yet. Add one with `ai-memory user add NAME`."
    )


def _keys_in_use(user: UserView) -> list[str]:
    return [key["id"] for key in user["keys"] if not key["revoked"]]


def _show_key(as_json: bool, answer: NewKey) -> None:
    text = (
        f"The key of {answer['name']}, which cannot be shown again:\n\n  {answer['key']}\n\n"
        "They enter it after `ai-memory server add NAME URL`."
    )
    report(as_json, answer, text)


access_app = typer.Typer(help="Decide who may read and write a project.", no_args_is_help=True)
app.add_typer(access_app, name="access")


@access_app.command("show")
def access_show(
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show whether a project is open or restricted, and its grants."""
    where = admin_scope(server, workspace, project)
    _show_access(as_json, admin_calls(server).access(where))


@access_app.command("restrict")
def access_restrict(
    undo: Annotated[bool, typer.Option("--undo", help="Open it to all users again.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Close a project to all but those with a grant."""
    where = admin_scope(server, workspace, project)
    _show_access(as_json, admin_calls(server).restrict(where, restricted=not undo))


@access_app.command("grant")
def access_grant(
    name: str,
    level: Annotated[Level, typer.Argument(help="none takes a grant away.")] = Level.WRITE,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Let a user read, or read and write, a project."""
    where = admin_scope(server, workspace, project)
    _show_access(as_json, admin_calls(server).grant(where, name, _GRANTS[level]))


def _show_access(as_json: bool, answer: AccessView) -> None:
    state = "restricted" if answer["restricted"] else "open to every user"
    grants = (f"  {name}: {level}" for name, level in answer["grants"].items())
    report(
        as_json,
        answer,
        "\n".join([f"{answer['workspace']}/{answer['project']} is {state}.", *grants]),
    )


@app.command()
def audit(
    user: Annotated[str | None, typer.Option(help="Only this user's actions.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as page, or handoff.claim.")] = None,
    since: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD")] = None,
    limit: Annotated[int, typer.Option("-n", help="How many of the newest.")] = 50,
    workspace: WorkspaceOption = None,
    project: Annotated[str | None, typer.Option(help="Only this project.")] = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show who changed what on a shared server."""
    where = Where(workspace=workspace, project=project)
    answer = admin_calls(server).audit(where, user=user, action=action, since=since, limit=limit)
    rows = [
        f"{e['at']}  {e['user']:<12} {e['action']:<16} {e['project'] or '-'}  {e['target']}"
        for e in answer["entries"]
    ]
    report(as_json, answer, "\n".join(rows) or "Nothing in the audit log matches.")
