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

PANEL = Panel.WIKI
app = typer.Typer()


@app.command()
def delete_page(
    path: Annotated[str, typer.Option(help="Inside the project, such as notes/idea.md.")],
    expect: Annotated[
        str | None,
        typer.Option(metavar="VERSION", help="Refuse unless the page is at this version."),
    ] = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Delete a page. It stays in the history."""
    change = {"path": path, "expected_version": expect}
    page = client().post("/api/pages/delete", change, **scope(workspace, project))
    report(as_json, page, f"Deleted {page['path']}. `ai-memory restore-page` brings it back.")
