from datetime import datetime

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
from ai_memory.common.json_object import Json
from ai_memory.common.text import count
from ai_memory.projects.capture_status import capture_problems, spool_state
from ai_memory.storage.credentials import token_place
from ai_memory_hooks.errors import UnavailableError

PANEL = Panel.START
app = typer.Typer()


@app.command()
def status(
    workspace: WorkspaceOption = None, project: ProjectOption = None, as_json: JsonFlag = False
) -> None:
    """Show what is stored, whether this folder is captured, and anything that needs attention."""
    where = scope(workspace, project)
    try:
        state = client().get("/api/status", **where)
    except UnavailableError as error:
        # What hooks are doing matters most when there is no server to ask.
        folder = data_folder()
        notes = [f"Events waiting in the spool: {spool_state(folder)['waiting']:,}."]
        notes += [f"{p.problem} {p.remedy}" for p in capture_problems(folder, where["cwd"])]
        raise UnavailableError(error.problem, remedy=" ".join([error.remedy, *notes])) from error
    report(as_json, state, "\n".join(_lines(state)))


def _lines(state: Json) -> list[str]:
    server, project = state["server"], state["project"]
    rows = {
        "Server": f"{server['url']} (pid {server['pid']}). {server['note'] or ''}",
        "Data": state["data_dir"],
        "Token": token_place(data_folder()),
        "Stored": _counts(state["counts"]),
        "Project": project and f"{project['workspace']}/{project['name']}: {_kept(project)}",
        "Capture": "capture" in state and _capture(state["capture"]),
        "Live": "; ".join(
            f"{s['agent_name']} in {s['project']}" for s in state["live"][:5] if s["live"]
        ),
        "Remote": "; ".join(map(_remote, state["servers"])),
        "Spool": state["spool"]["waiting"] and f"{state['spool']['waiting']:,} events wait",
        "Index": state["index"]["state"] != "ready" and state["index"]["state"],
    }
    lines = [f"{name:<8} {value}".rstrip() for name, value in rows.items() if value]
    return lines + [f"! {found['problem']} {found['remedy']}" for found in state["problems"]]


def _remote(server: Json) -> str:
    connection = "connected" if server["connected"] else "not connected"
    return f"{server['name']}, {connection}, {server['backlog']:,} events wait"


def _kept(project: Json) -> str:
    server = project.get("server")
    return f"kept on the server {server}" if server else _counts(project["counts"])


def _counts(counts: dict[str, int]) -> str:
    nouns = {
        "pages": "page",
        "sessions": "session",
        "observations": "event",
        "handoffs": "waiting handoff",
    }
    return ", ".join(count(counts[key], noun) for key, noun in nouns.items())


def _capture(capture: Json) -> str:
    if capture["paused"]:
        until = capture["paused_until"]
        return (
            f"paused until {datetime.fromtimestamp(until):%H:%M}"
            if until
            else "paused until resumed"
        )
    return f"{'on' if capture['captured'] else 'off'} here. {capture['reason']}"
