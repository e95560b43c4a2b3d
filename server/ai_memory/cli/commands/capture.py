"""These write the user's choices straight to the data folder, so they hold with no server."""

import os
from typing import Annotated

import typer

from ai_memory.capture_report import capture_state, choose_for_folder, folder_state
from ai_memory.cli.common import JsonFlag, Panel, data_folder, prepared_folder, report
from ai_memory.json_object import Json
from ai_memory_hooks.capture.checkout import find_checkout, real_folder
from ai_memory_hooks.capture.choices import ALLOWLIST, CaptureChoices, set_mode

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
        "only repositories that you turn on, or that hold .ai-memory.toml, are recorded"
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
    _show(as_json, choose_for_folder(prepared_folder(), folder, capture=False))


@app.command()
def ignore(
    patterns: Annotated[list[str], typer.Argument(help="Such as '**/.env' or 'secrets/**'.")],
    remove: Annotated[bool, typer.Option("--remove", help="Stop ignoring them.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Keep paths of this repository out of memory, without writing to the repository."""
    folder, main = prepared_folder(), find_checkout(real_folder(".")).main
    kept = [old for old in folder_state(folder, main)["ignore_paths"] if old not in patterns]
    _show(as_json, choose_for_folder(folder, main, ignore_paths=kept + patterns * (not remove)))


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
    lines += ["All capture is paused."] * state["paused"]
    report(as_json, state, "\n".join(lines))
