from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ai_memory.cli.common import (
    JsonFlag,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    data_folder,
    report,
    scope,
)
from ai_memory.common.names import HOME
from ai_memory.openers import editors
from ai_memory.storage.desktop_settings import DesktopSettings

PANEL = Panel.WIKI
app = typer.Typer()


@app.command(name="open")
def open_page(
    page: Annotated[str | None, typer.Argument(help="A page's path in the project.")] = None,
    opener: Annotated[
        str | None, typer.Option("--with", help=f"One of: {', '.join(editors.NAMES)}.")
    ] = None,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Open a page, or the project's home page, in Obsidian or your editor."""
    folder, where = data_folder(), scope(workspace, project)
    settings = DesktopSettings.load(folder)
    if opener:
        settings = replace(settings, open_pages_with=opener.lower())
    if page:
        path = Path(client().get("/api/pages/read", path=page, **where)["file"])
    else:
        named = client().get("/api/status", **where)["project"]
        own = folder.wiki / named["workspace"] / named["name"]
        path = next(each for each in (own / HOME, own, folder.wiki) if each.exists())
    name = editors.open_page(path, folder.wiki, settings)
    report(as_json, {"file": str(path), "opened_with": name}, f"Opened {path} ({name}).")
