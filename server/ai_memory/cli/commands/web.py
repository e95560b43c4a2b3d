from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report, scope

PANEL = Panel.WIKI
app = typer.Typer()


@app.command()
def web(
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the link, and open nothing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Open a read-only view of the wiki in your browser, by a link that works once."""
    import webbrowser

    link = client().post("/api/web/link", {}, **scope())
    report(as_json, link, link["url"])
    if not only_print and not as_json:
        webbrowser.open(link["url"])
