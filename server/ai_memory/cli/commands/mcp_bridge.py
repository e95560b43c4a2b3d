"""Only `--help` comes this way: `main` runs the bridge without Typer."""

import sys
from typing import Annotated

import typer

from ai_memory.cli.common import Panel
from ai_memory_hooks import bridge

PANEL = Panel.AGENTS
app = typer.Typer()


@app.command()
def mcp_bridge(
    agent: Annotated[str, typer.Option(help="The agent's id, to which writes are credited.")] = "",
    no_session_id: Annotated[
        bool, typer.Option("--no-session-id", help="Ignore the session id in the environment.")
    ] = False,
) -> None:
    """Serve the memory tools over standard input and output, for this folder's project."""
    sys.exit(bridge.main(["--agent", agent] * bool(agent) + ["--no-session-id"] * no_session_id))
