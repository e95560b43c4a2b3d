import sys
import time

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report
from ai_memory.common.json_object import Json
from ai_memory.common.problem import Problem

PANEL = Panel.WIKI
app = typer.Typer(help="Search by meaning as well as by words.", no_args_is_help=True)

_STATES = {
    "off": "Semantic search is off. `ai-memory semantic on` downloads a 23 MB model to run here.",
    "loading": "Semantic search is on, and its model is being fetched or loaded.",
    "embedding": "Semantic search is on. Pages are being embedded, and search answers meanwhile.",
    "ready": "Semantic search is on, and every page is embedded.",
    "failed": "Semantic search is not working, so only words are searched.",
}


@app.command()
def on(as_json: JsonFlag = False) -> None:
    """Download a 23 MB model from huggingface.co, once, and embed pages on this machine."""
    server = client()
    state = server.post("/api/semantic", {"enabled": True})
    if state["state"] == "loading":
        print("Getting the model ready...", file=sys.stderr)
    while state["state"] == "loading":
        time.sleep(0.3)
        state = server.get("/api/semantic")
    for found in state["problems"]:
        raise Problem(**found).as_error()
    _report(state, as_json)


@app.command()
def off(as_json: JsonFlag = False) -> None:
    """Search by words only, and delete the vectors."""
    _report(client().post("/api/semantic", {"enabled": False}), as_json)


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show whether it is on, and how many pages are embedded."""
    _report(client().get("/api/semantic"), as_json)


def _report(state: Json, as_json: bool) -> None:
    lines = [_STATES[state["state"]]]
    if state["progress"] and state["progress"]["total"]:
        lines.append("Done: {done:,} of {total:,}.".format(**state["progress"]))
    lines += [f"! {found['problem']} {found['remedy']}" for found in state["problems"]]
    report(as_json, state, "\n".join(lines))
