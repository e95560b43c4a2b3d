import typer

from ai_memory.cli.common import (
    ExpectOption,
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
def delete_page(
    path: PagePathOption,
    expect: ExpectOption = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Delete a page. It stays in the history."""
    change = {"path": path, "expected_version": expect}
    page = client().post("/api/pages/delete", change, **scope(workspace, project))
    report(as_json, page, f"Deleted {page['path']}. `ai-memory restore-page` brings it back.")
