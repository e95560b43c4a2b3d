"""Only `--help` comes this way: `main` runs the hook without Typer."""

import sys
from typing import Annotated

import typer

from ai_memory.cli.common import Panel
from ai_memory_hooks import hook as capture_hook

PANEL = Panel.AGENTS
app = typer.Typer()


@app.command()
def hook(
    agent: Annotated[str, typer.Option(help="The agent's id, such as claude-code.")],
    event: Annotated[str, typer.Option(help="Such as session-start, or the agent's own name.")],
    check_capture: Annotated[
        bool, typer.Option("--check-capture", help="Explain the decision, and store nothing.")
    ] = False,
) -> None:
    """Record one event, from the agent's JSON on standard input. Always exits 0."""
    flags = ["--agent", agent, "--event", event] + ["--check-capture"] * check_capture
    sys.exit(capture_hook.main(flags))
