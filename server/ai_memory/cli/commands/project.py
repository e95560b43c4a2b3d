import os
from enum import StrEnum

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report
from ai_memory.json_object import Json

PANEL = Panel.PRIVACY
app = typer.Typer()


class AtStart(StrEnum):
    CLAIM = "claim"
    OFFER = "offer"


@app.callback(invoke_without_command=True)
def project(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show which project this folder belongs to, and why."""
    if context.invoked_subcommand is None:
        _show(as_json, client().get("/api/project", cwd=os.getcwd()))


@app.command()
def confirm(as_json: JsonFlag = False) -> None:
    """Let this checkout share the project that its .ai-memory.toml names."""
    _show(as_json, client().post("/api/project", cwd=os.getcwd(), confirm=True))


@app.command()
def at_start(choice: AtStart, as_json: JsonFlag = False) -> None:
    """Whether a new session here claims the waiting handoff, or is only told of it."""
    _show(as_json, client().post("/api/project", cwd=os.getcwd(), at_start=choice.value))


def _show(as_json: bool, found: Json) -> None:
    verb = "claims" if found["at_start"] == AtStart.CLAIM else "is offered"
    where = f"on the server {found['server']}" if found["server"] else f"in {found['folder']}"
    lines = [
        f"{found['workspace']}/{found['project']}, by this checkout's {found['resolved_by']}.",
        f"Its pages are {where}. A new session {verb} the waiting handoff.",
    ]
    if named := found["unconfirmed"]:
        lines.append(f"The marker names {named}. To share it, run `ai-memory project confirm`.")
    report(as_json, found, "\n".join(lines))
