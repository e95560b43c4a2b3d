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
def restore_page(
    path: PagePathOption,
    revision: Annotated[
        str | None,
        typer.Option("--from", "--page-id", metavar="REV", help="From `ai-memory history`."),
    ] = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Bring back an earlier version of a page. By default, undo its last change or deletion."""
    change = {"path": path, "revision": revision}
    page = client().post("/api/pages/restore", change, **scope(workspace, project))
    report(as_json, page, f"Restored {page['path']} to version {page['version']}.")
