"""Looks after what is stored: its pages, its index and its backups."""

import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from ai_memory.cli.common import (
    JsonFlag,
    client,
    prepared_folder,
    report,
)
from ai_memory.common.problem import Problem
from ai_memory.common.text import count
from ai_memory.contract.search import ProgressView, SemanticReport
from ai_memory_hooks.errors import ConflictError

app = typer.Typer()


PreferenceName = Annotated[str, typer.Argument(help="From `ai-memory profile list`.")]
_NO_PREFERENCES = 'No preferences yet. Tell an agent one, such as "I prefer pnpm".'

_SEMANTIC_STATES = {
    "off": "Semantic search is off. `ai-memory semantic on` downloads a 23 MB model to run here.",
    "loading": "Semantic search is on, and its model is being fetched or loaded.",
    "embedding": "Semantic search is on. Pages are being embedded, and search answers meanwhile.",
    "ready": "Semantic search is on, and every page is embedded.",
    "failed": "Semantic search is not working, so only words are searched.",
}


profile_app = typer.Typer(
    no_args_is_help=True, help="Your preferences, which follow you across projects."
)
app.add_typer(profile_app, name="profile")


@profile_app.command("list")
def profile_list(as_json: JsonFlag = False) -> None:
    """List them, and those that wait for a second project."""
    answer = client().profile.show()
    width = max((len(entry["name"]) for entry in answer["preferences"]), default=0)
    lines = [f"{e['name']:<{width}}  {e['text']}" for e in answer["preferences"]] or [
        _NO_PREFERENCES
    ]
    if candidates := answer["candidates"]:
        lines += ["", "Not yet shared by two projects:"]
        lines += [f"  {each['text']} ({each['project']})" for each in candidates]
    report(as_json, answer, "\n".join(lines))


@profile_app.command("show")
def profile_show(name: PreferenceName, as_json: JsonFlag = False) -> None:
    """Print one with its evidence."""
    entry = client().profile.entry(name)
    report(as_json, entry, f"{entry['body']}\nEdit it in {entry['file']}")


@profile_app.command("forget")
def profile_forget(name: PreferenceName, as_json: JsonFlag = False) -> None:
    """Remove one. It comes back only if you say it again."""
    entry = client().profile.forget(name)
    report(as_json, entry, f"Forgot {entry['name']}.")


semantic_app = typer.Typer(help="Search by meaning as well as by words.", no_args_is_help=True)
app.add_typer(semantic_app, name="semantic")


@semantic_app.command("on")
def semantic_on(as_json: JsonFlag = False) -> None:
    """Download a 23 MB model from huggingface.co, once, and embed pages on this machine."""
    server = client()
    state = server.search.turn_semantic(on=True)
    if state["state"] == "loading":
        print("Getting the model ready...", file=sys.stderr)
    while state["state"] == "loading":
        time.sleep(0.3)
        state = server.search.semantic_state()
    for found in state["problems"]:
        raise Problem(**found).as_error()
    _report_semantic(state, as_json)


@semantic_app.command("off")
def semantic_off(as_json: JsonFlag = False) -> None:
    """Search by words only, and delete the vectors."""
    _report_semantic(client().search.turn_semantic(on=False), as_json)


@semantic_app.command("status")
def semantic_status(as_json: JsonFlag = False) -> None:
    """Show whether it is on, and how many pages are embedded."""
    _report_semantic(client().search.semantic_state(), as_json)


def _report_semantic(state: SemanticReport, as_json: bool) -> None:
    lines = [_SEMANTIC_STATES[state["state"]]]
    if state["progress"] and state["progress"]["total"]:
        lines.append(f"Done: {_done_of_total(state['progress'])}.")
    lines += [f"! {found['problem']} {found['remedy']}" for found in state["problems"]]
    report(as_json, state, "\n".join(lines))


def _done_of_total(progress: ProgressView) -> str:
    return f"{progress['done']:,} of {progress['total']:,}"


@app.command()
def reindex(as_json: JsonFlag = False) -> None:
    """Build the search index anew from the wiki. No page is changed."""
    server = client()
    server.search.reindex()
    while (state := server.search.index_state(wait=2))["state"] == "indexing":
        if state["progress"] and state["progress"]["total"]:
            print(f"Indexing: {_done_of_total(state['progress'])}", file=sys.stderr)
    if state["state"] == "failed":
        found = state["problems"][0]
        raise Problem(**found).as_error()
    report(as_json, state, f"Indexed {count(state['pages'], 'page')}.")


@app.command()
def backup(
    to: Annotated[Path, typer.Option(metavar="FILE", help="The .tar.gz to write.")],
    as_json: JsonFlag = False,
) -> None:
    """Archive pages, history, sessions, handoffs and users. The server can go on running."""
    answer = client().server.back_up(os.path.abspath(to))
    held = f"{count(answer['pages'], 'page')} and {count(answer['sessions'], 'session')}"
    lines = [f"Wrote {answer['files']:,} files to {answer['file']}, and checked its {held}."]
    for link in answer["left_out"]:
        lines.append(f"Left out: {link}, a link to nothing that can be backed up.")
    report(as_json, answer, "\n".join(lines))


@app.command()
def restore(
    archive: Annotated[Path, typer.Option("--from", metavar="FILE", help="What `backup` wrote.")],
    as_json: JsonFlag = False,
) -> None:
    """Unpack a backup into a data folder that holds no memory yet."""
    from filelock import FileLock, Timeout

    from ai_memory.backup.restoring import restore as restore_backup

    folder = prepared_folder()
    try:
        with FileLock(folder.lock, timeout=0):
            restore_backup(archive, folder)
    except Timeout:
        raise ConflictError(
            f"A server is running for {folder.root}.", remedy="End it with `ai-memory stop`."
        ) from None
    text = f"Restored into {folder.root}. A backup holds no token: `ai-memory init` makes one."
    report(as_json, {"data_dir": str(folder.root)}, text)
