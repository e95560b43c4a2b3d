from enum import StrEnum
from typing import Annotated

import typer

from ai_memory.cli.admin import ServerOption, administer
from ai_memory.cli.common import JsonFlag, Panel, ProjectOption, WorkspaceOption, report, scope
from ai_memory.common.json_object import Json

PANEL = Panel.TEAM
app = typer.Typer(help="Decide who may read and write a project.", no_args_is_help=True)


class Level(StrEnum):
    WRITE = "write"
    READ = "read"
    NONE = "none"


@app.command()
def show(
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show whether a project is open or restricted, and its grants."""
    _show(as_json, administer(server, "access", **scope(workspace, project)))


@app.command()
def restrict(
    undo: Annotated[bool, typer.Option("--undo", help="Open it to all users again.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Close a project to all but those with a grant."""
    change = {"restricted": not undo}
    _show(as_json, administer(server, "access", change, **scope(workspace, project)))


@app.command()
def grant(
    name: str,
    level: Annotated[Level, typer.Argument(help="none takes a grant away.")] = Level.WRITE,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Let a user read, or read and write, a project."""
    change = {"name": name, "level": None if level is Level.NONE else level}
    _show(as_json, administer(server, "grants", change, **scope(workspace, project)))


def _show(as_json: bool, answer: Json) -> None:
    state = "restricted" if answer["restricted"] else "open to every user"
    grants = (f"  {name}: {level}" for name, level in answer["grants"].items())
    report(
        as_json,
        answer,
        "\n".join([f"{answer['workspace']}/{answer['project']} is {state}.", *grants]),
    )
