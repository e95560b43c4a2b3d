from typing import Annotated

import typer

from ai_memory.cli.common import (
    JsonFlag,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)

PANEL = Panel.WORK
app = typer.Typer()


@app.command()
def finalize_session(
    agent: Annotated[str | None, typer.Option(help="Only this agent's sessions.")] = None,
    session_id: Annotated[str | None, typer.Option(help="The agent's own id for it.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every live session here.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """End the newest live session here, so that its handoff opens now."""
    choice = {"agent": agent, "session_id": session_id, "all": every}
    answer = client().post("/api/sessions/finalize", **choice, **scope(workspace, project))
    lines = [f"Ended {ended['agent_name']}: {ended['title']}" for ended in answer["sessions"]]
    report(as_json, answer, "\n".join(lines) or "No session is live here.")
