from datetime import datetime
from typing import Annotated

import typer

from ai_memory.cli.common import (
    JsonFlag,
    PagePathOption,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)

PANEL = Panel.WIKI
app = typer.Typer()


@app.command()
def history(
    path: PagePathOption,
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, max=1000)] = 20,
    diff: Annotated[bool, typer.Option("--diff", help="Show the last change.")] = False,
    older: Annotated[
        str | None, typer.Option("--from", metavar="REV", help="Show the change since.")
    ] = None,
    newer: Annotated[
        str | None, typer.Option("--to", metavar="REV", help="Show the change up to.")
    ] = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List a page's revisions, or show what changed between two."""
    where = scope(workspace, project)
    if diff or older or newer:
        answer = client().get("/api/pages/diff", path=path, older=older, newer=newer, **where)
        return report(as_json, answer, answer["diff"].removesuffix("\n") or "No difference.")
    answer = client().get("/api/pages/history", path=path, limit=limit, **where)
    rows = (
        f"{each['revision']}  {datetime.fromisoformat(each['time']).astimezone():%Y-%m-%d %H:%M}  "
        f"{each['author']}: {each['message']}"
        for each in answer["revisions"]
    )
    return report(as_json, answer, "\n".join(rows) or f"{path} has no history in this project.")
