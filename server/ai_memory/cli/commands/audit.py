from typing import Annotated

import typer

from ai_memory.cli.admin import ServerOption, administer
from ai_memory.cli.common import JsonFlag, Panel, WorkspaceOption, report

PANEL = Panel.TEAM
app = typer.Typer()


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
    wanted = {"user": user, "action": action, "since": since, "workspace": workspace}
    answer = administer(server, "audit", limit=limit, project=project, **wanted)
    rows = [
        f"{e['at']}  {e['user']:<12} {e['action']:<16} {e['project'] or '-'}  {e['target']}"
        for e in answer["entries"]
    ]
    report(as_json, answer, "\n".join(rows) or "Nothing in the audit log matches.")
