import os
import subprocess
import sys
from typing import Annotated

import typer

from ai_memory.cli.common import Panel, data_folder
from ai_memory_hooks.install.launcher import app_program

PANEL = Panel.START
app = typer.Typer()


@app.command(name="app")
def run_app(
    background: Annotated[
        bool, typer.Option("--background", help="Start in the tray, with no window.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check that it can start.")] = False,
) -> None:
    """Run the tray and the window, in the foreground."""
    command = [*app_program(windowless=False), "--data-dir", str(data_folder().root)]
    command += ["--background"] * background + ["--check"] * check
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    # The app takes this process's place, so that a signal to it reaches the app.
    os.execv(command[0], command)
