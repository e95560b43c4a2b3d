"""These write the user's choices straight to the data folder, so they hold with no server."""

import os
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, data_folder, prepared_folder, report
from ai_memory.common.json_object import Json
from ai_memory.projects.capture_status import (
    capture_state,
    change_patterns,
    choose_for_folder,
    folder_state,
)
from ai_memory_hooks.capture.choices import ALLOWLIST, CaptureChoices, set_mode
from ai_memory_hooks.errors import UserError

PANEL = Panel.PRIVACY
app = typer.Typer()

Folder = Annotated[str, typer.Argument(metavar="[DIR]", help="A repository, or a folder of them.")]


@app.callback(invoke_without_command=True)
def capture(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Choose what is recorded. Alone, says whether this folder is, and why."""
    if context.invoked_subcommand is None:
        _show(as_json, folder_state(data_folder(), os.getcwd()))


@app.command()
def mode(
    name: Annotated[str | None, typer.Argument(metavar="[allowlist|denylist]")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Record only repositories that you turn on, or all but those that you turn off."""
    if name:
        set_mode(str(prepared_folder().root), name)
    state = capture_state(data_folder())
    meaning = (
        "only repositories that you turn on, or where you wrote a .ai-memory.toml, are recorded"
        if state["mode"] == ALLOWLIST
        else "every repository is recorded unless you turn it off"
    )
    report(as_json, state, f"In {state['mode']} mode, {meaning}.")


@app.command()
def on(folder: Folder = ".", as_json: JsonFlag = False) -> None:
    """Record work in a repository."""
    _show(as_json, choose_for_folder(prepared_folder(), folder, capture=True))


@app.command()
def off(folder: Folder = ".", as_json: JsonFlag = False) -> None:
    """Stop recording work in a repository, whatever its marker says."""
    # These bring pydantic, which the other commands do without.
    from ai_memory.projects.already_recorded import already_recorded
    from ai_memory.projects.registry import Projects

    data = prepared_folder()
    here = choose_for_folder(data, folder, capture=False)
    try:
        past = already_recorded(data, Projects(data), here["path"])
    except UserError as error:
        past = f"What was recorded before is kept. {error}"
    _show(as_json, here | {"already_recorded": past})


@app.command()
def ignore(
    patterns: Annotated[list[str], typer.Argument(help="Such as '**/.env' or 'secrets/**'.")],
    remove: Annotated[bool, typer.Option("--remove", help="Stop ignoring them.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Keep paths of this repository out of memory, without writing to the repository."""
    _show(as_json, change_patterns(prepared_folder(), ".", patterns, remove=remove))


@app.command()
def pause(
    minutes: Annotated[
        float | None, typer.Option(min=0, max=1_000_000, help="Resume after this long.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Record nothing, anywhere."""
    CaptureChoices(str(prepared_folder().root)).pause(minutes)
    until = "until `ai-memory capture resume`" if minutes is None else f"for {minutes:g} minutes"
    report(as_json, capture_state(data_folder()), f"Capture is paused {until}.")


@app.command()
def resume(as_json: JsonFlag = False) -> None:
    """End a pause."""
    CaptureChoices(str(prepared_folder().root)).resume()
    report(as_json, capture_state(data_folder()), "Capture has resumed.")


def _show(as_json: bool, here: Json) -> None:
    state = capture_state(data_folder()) | here
    lines = [
        f"Capture is {'on' if here['captured'] else 'off'} in {here['path']}. {here['reason']}"
    ]
    if ignored := [*here["ignore_paths"], *here["marker_ignore_paths"]]:
        lines.append(f"Ignored: {', '.join(ignored)}")
    if "already_recorded" in here:
        lines.append(here["already_recorded"])
    if state["paused"]:
        lines.append("All capture is paused.")
    report(as_json, state, "\n".join(lines))
