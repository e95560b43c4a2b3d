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
from ai_memory_hooks.errors import NotFoundError, UserError

PANEL = Panel.WIKI
app = typer.Typer()


@app.command()
def read_page(
    words: Annotated[list[str] | None, typer.Argument(help="Instead of --path: a search.")] = None,
    path: Annotated[
        str | None, typer.Option(help="Inside the project, such as notes/idea.md.")
    ] = None,
    revision: Annotated[
        str | None, typer.Option("--from", metavar="REV", help="An earlier version.")
    ] = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print a page."""
    server, where = client(), scope(workspace, project)
    if not path:
        if not words:
            raise UserError("No page was named.", remedy="Give --path, or words to search for.")
        hits = server.get("/api/search", q=" ".join(words), limit=1, **where)["hits"]
        if not hits:
            raise NotFoundError("No page matches.", remedy="Try other words.")
        path, where = hits[0]["path"], scope(hits[0]["workspace"], hits[0]["project"])
    page = server.get("/api/pages/read", path=path, revision=revision, **where)
    report(as_json, page, page["text"].removesuffix("\n"))
