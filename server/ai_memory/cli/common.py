"""Options and output that commands share."""

import json
import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ai_memory.client import Client
from ai_memory.storage.data_folder import DataFolder

if TYPE_CHECKING:  # Every command would pay for it.
    from ai_memory.contract.common import Where

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkspaceOption = Annotated[
    str | None, typer.Option("--workspace", help="The project's workspace.")
]
ProjectOption = Annotated[
    str | None, typer.Option("--project", help="A project other than this folder's.")
]

EverywhereFlag = Annotated[bool, typer.Option("--global", help="In every project.")]
PagePathOption = Annotated[str, typer.Option(help="Inside the project, such as notes/idea.md.")]
ExpectOption = Annotated[
    str | None, typer.Option(metavar="VERSION", help="Refuse unless the page is at this version.")
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def data_folder() -> DataFolder:
    folder = DataFolder.locate()
    folder.check()
    return folder


def prepared_folder() -> DataFolder:
    """For a command that writes to it."""
    folder = DataFolder.locate()
    folder.prepare()
    return folder


def client() -> Client:
    return Client(data_folder().root)


def scope(workspace: str | None = None, project: str | None = None) -> "Where":
    """The query parameters that name a project."""
    return {"cwd": os.getcwd(), "workspace": workspace, "project": project}


def scope_unless(everywhere: bool, workspace: str | None, project: str | None) -> "Where":
    """With `--global`, no project is named, which means all of them."""
    if everywhere:
        return {}
    return scope(workspace, project)


def note_team_servers_left_out() -> None:
    """For a `--global` that covers only the projects on this machine."""
    for server in client().team_servers.states()["servers"]:
        print(f"The projects on the team server {server['name']} are left out.", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def say(text: str = "") -> None:
    """Print text that may hold a user's words, with no control codes for the terminal to obey."""
    print(_CONTROL.sub("", text))


def report(as_json: bool, value: object, text: str) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)
