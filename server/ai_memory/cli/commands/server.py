import contextlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, data_folder, prepared_folder, report
from ai_memory.client import Client
from ai_memory.common.json_object import Json
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.team_client.joining import join
from ai_memory_hooks.errors import UnavailableError

PANEL = Panel.TEAM
app = typer.Typer(help="Keep memory on a server of your team's, or your own.", no_args_is_help=True)


@app.command()
def add(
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
    lines = [
        f"Added {joined['name']}"
        + (f", where you are {joined['user']}." if joined["user"] else ".")
    ]
    if joined["key_in"] == "file":
        lines.append("No keyring was usable, so its key is in an owner-only file.")
    if not default and not folders:
        lines.append(
            f'To route a repository there, put server = "{joined["name"]}" in its .ai-memory.toml.'
        )
    report(as_json, joined, "\n".join(lines + joined["warnings"]))


@app.command("list")
def list_servers(as_json: JsonFlag = False) -> None:
    """List servers, with their connection and the events that wait for each."""
    answer = client().get("/api/servers")
    report(
        as_json,
        answer,
        "\n".join(map(_row, answer["servers"])) or "All memory stays on this machine.",
    )


@app.command()
def remove(name: str) -> None:
    """Forget a server and its key. What was routed there goes to no other."""
    Routing(data_folder()).remove(name.lower())
    _tell_local_server()
    waiting = [
        path for s in Routing(data_folder()).saved() if s.name == name.lower() for path in s.folders
    ]
    print(f"Removed {name}.")
    if waiting:
        print(f"Work in {', '.join(waiting)} waits for it. Remove it once more to release them.")


def _tell_local_server() -> None:
    with contextlib.suppress(UnavailableError):
        Client(data_folder().root, autostart=False).post("/api/servers/reload")


def _row(state: Json) -> str:
    connection = (
        f"connected as {state['user']}" if state["connected"] else state["problem"] or "connecting"
    )
    notes = [connection, f"{state['backlog']:,} events wait"] + ["default"] * bool(
        state.get("is_default")
    )
    return f"{state['name']}  {state['url'] or 'no address'}  {'; '.join(notes)}"
