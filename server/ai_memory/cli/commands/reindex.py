import sys

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report
from ai_memory.common.problem import Problem
from ai_memory.common.text import count

PANEL = Panel.UPKEEP
app = typer.Typer()


@app.command()
def reindex(as_json: JsonFlag = False) -> None:
    """Build the search index anew from the wiki. No page is changed."""
    server = client()
    server.post("/api/reindex")
    while (state := server.get("/api/reindex", wait=2))["state"] == "indexing":
        if state["progress"]["total"]:
            print("Indexing: {done:,} of {total:,}".format(**state["progress"]), file=sys.stderr)
    if state["state"] == "failed":
        found = state["problems"][0]
        raise Problem(**found).as_error()
    report(as_json, state, f"Indexed {count(state['pages'], 'page')}.")
