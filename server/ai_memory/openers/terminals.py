"""Opens the user's terminal in a checkout, with an agent running in it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ai_memory.openers.launch import split_command, start
from ai_memory_hooks.errors import NotFoundError, UserError

# Each terminal with what precedes a command, those that stand for the user's choice first.
_TERMINALS = {
    "xdg-terminal-exec": (),
    "x-terminal-emulator": ("-e",),
    "ptyxis": ("--",),
    "gnome-terminal": ("--",),
    "kgx": ("--",),
    "konsole": ("-e",),
    "xfce4-terminal": ("-x",),
    "ghostty": ("-e",),
    "kitty": (),
    "alacritty": ("-e",),
    "wezterm": ("start", "--"),
    "foot": (),
    "xterm": ("-e",),
}
# The folder arrives as an argument, never as shell text. An interactive shell has the user's
# PATH, which an app started at login lacks; the last one keeps any error on the screen.
_SCRIPT = 'cd "$1" && "${SHELL:-sh}" -i -c "$2"; exec "${SHELL:-sh}"'


def run_in_terminal(
    program: str, checkout: Path, terminal: str = "", arguments: Sequence[str] = ()
) -> None:
    """Start `program` in `checkout`. `terminal` is the user's own command, if they set one."""
    if not checkout.is_dir():
        raise NotFoundError(
            f"The checkout {checkout} is gone.", remedy="Use Copy as prompt, and paste it anywhere."
        )
    if sys.platform == "win32":
        _run_in_console(program, arguments, checkout, terminal)
        return
    command = ["/bin/sh", "-c", _SCRIPT, "sh", str(checkout), shlex.join([program, *arguments])]
    if terminal:
        start([*split_command(terminal), *command], cwd=checkout)
    elif sys.platform == "darwin":
        start(["open", str(_command_file(command))])
    else:
        start([*_find_terminal(), *command], cwd=checkout)


def _find_terminal() -> list[str]:
    for name in (os.environ.get("TERMINAL", ""), *_TERMINALS):
        if found := shutil.which(name):
            return [found, *_TERMINALS.get(Path(name).name, ("-e",))]
    raise UserError("No terminal program was found.", remedy="Name yours in Settings.")


def _command_file(command: list[str]) -> Path:
    """macOS opens a .command file in the user's terminal, and asks for no permission to do so."""
    descriptor, name = tempfile.mkstemp(prefix="ai-memory-", suffix=".command")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(f'#!/bin/sh\nrm -f "$0"\nexec {shlex.join(command)}\n')
    os.chmod(name, 0o700)
    return Path(name)


def _run_in_console(program: str, arguments: Sequence[str], checkout: Path, terminal: str) -> None:
    # A full path, because Windows would look for a bare name inside the checkout first.
    found = shutil.which(program)
    if not found:
        raise NotFoundError(f"{program} is not on the path.", remedy=f"Start it in {checkout}.")
    command = [found, *arguments]
    if terminal:
        start([*split_command(terminal), *command], cwd=checkout)
    elif sys.platform == "win32":
        subprocess.Popen(command, cwd=checkout, creationflags=subprocess.CREATE_NEW_CONSOLE)
