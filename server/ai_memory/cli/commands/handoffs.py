from datetime import datetime
from typing import Annotated
from urllib.parse import quote

import typer

from ai_memory.cli.common import (
    EverywhereFlag,
    JsonFlag,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)
from ai_memory.common.json_object import Json

PANEL = Panel.WORK
app = typer.Typer()

HandoffId = Annotated[str, typer.Argument(metavar="ID", help="A handoff's id, or its start.")]


@app.callback(invoke_without_command=True)
def handoffs(
    context: typer.Context,
    every_state: Annotated[
        bool, typer.Option("--all", help="Claimed and closed ones too.")
    ] = False,
    everywhere: EverywhereFlag = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the work that waits for the next agent."""
    if context.invoked_subcommand is None:
        where = {} if everywhere else scope(workspace, project)
        answer = client().get("/api/handoffs", all=every_state, **where)
        nothing = "No handoff is waiting." + " Try --global for other projects." * (not everywhere)
        report(as_json, answer, "\n".join(map(_row, answer["handoffs"])) or nothing)


@app.command()
def show(handoff_id: HandoffId, as_json: JsonFlag = False) -> None:
    """Print a handoff without claiming it."""
    handoff = client().get(_path(handoff_id))
    report(as_json, handoff, f"{_row(handoff)}\n\n{handoff['text']}")


@app.command()
def claim(handoff_id: HandoffId, as_json: JsonFlag = False) -> None:
    """Keep a handoff for the next agent that you start in its checkout."""
    handoff = client().post(f"{_path(handoff_id)}/claim")
    promise = f"Claimed. The next agent that you start in {handoff['worktree']} gets it."
    report(as_json, handoff, f"{handoff['text']}\n\n{promise}")


@app.command()
def release(handoff_id: HandoffId, as_json: JsonFlag = False) -> None:
    """Make a claimed handoff open again."""
    handoff = client().post(f"{_path(handoff_id)}/release")
    report(as_json, handoff, _row(handoff))


@app.command()
def dismiss(handoff_id: HandoffId, as_json: JsonFlag = False) -> None:
    """Close a handoff that nobody is going to continue. Its session's page stays."""
    handoff = client().post(f"{_path(handoff_id)}/dismiss")
    report(as_json, handoff, _row(handoff))


@app.command()
def share(
    handoff_id: HandoffId,
    to: Annotated[str, typer.Option(help="One teammate.", show_default="everyone")] = "*",
    undo: Annotated[bool, typer.Option("--undo", help="Make it private again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """On a team server, let teammates continue this work."""
    handoff = client().post(f"{_path(handoff_id)}/share", {"to": "" if undo else to})
    report(as_json, handoff, _row(handoff))


def _path(handoff_id: str) -> str:
    return f"/api/handoffs/{quote(handoff_id, safe='') or '-'}"


def _row(handoff: Json) -> str:
    when = datetime.fromisoformat(handoff["opened_at"]).astimezone()
    notes = ["finished"] * (not handoff["unfinished"])
    if owner := handoff["claimed_by"]:
        notes.append(f"{'went to' if handoff['state'] == 'closed' else 'held by'} {owner}")
    notes += [f"by {handoff['user']}"] if handoff["user"] else []
    if audience := handoff["shared_with"]:
        notes.append("shared" if audience == "*" else f"for {audience}")
    remark = f" ({', '.join(notes)})" if notes else ""
    return (
        f"{handoff['id']}  {handoff['state']:<9}  {when:%b %d %H:%M}  {handoff['from_agent_name']} "
        f"in {handoff['project']}: {handoff['title']}{remark}"
    )
