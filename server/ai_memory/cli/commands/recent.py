from datetime import datetime
from typing import Annotated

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

PANEL = Panel.WIKI
app = typer.Typer()


@app.command()
def recent(
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, max=1000)] = 10,
    everywhere: EverywhereFlag = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the pages that changed last."""
    where = {} if everywhere else scope(workspace, project)
    answer = client().get("/api/pages/recent", limit=limit, **where)
    rows = (
        f"{datetime.fromisoformat(page['modified']).astimezone():%Y-%m-%d %H:%M}  "
        f"{page['project'] + ':' if everywhere else ''}{page['path']}  {page['title']}"
        for page in answer["pages"]
    )
    report(as_json, answer, "\n".join(rows) or "No pages yet.")
