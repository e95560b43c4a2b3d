"""Starts other programs. Arguments are always a list, so no name is ever read by a shell."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ai_memory_hooks.errors import UserError

_BATCH_SYNTAX = set('&|<>^%!"')


def start(command: Sequence[str], *, cwd: Path | None = None) -> None:
    """Start a program that outlives this one."""
    # Windows hands the arguments of a batch file to cmd.exe, whatever their quoting.
    if command[0].lower().endswith((".bat", ".cmd")) and _BATCH_SYNTAX & set("".join(command[1:])):
        raise UserError(
            f"{command[0]} is a batch file, and would run part of this name as a command.",
            remedy="Name the editor's .exe file in Settings instead.",
        )
    quiet = subprocess.DEVNULL
    try:
        subprocess.Popen(
            command, cwd=cwd, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError as error:
        raise UserError(
            f"{command[0]} could not be started: {error.strerror}.",
            remedy="Install it, or choose another program in Settings.",
        ) from error


def hand_to_system(target: str) -> None:
    """Open a URL, or an absolute path, with whatever is registered for it."""
    if sys.platform == "win32":
        try:
            os.startfile(target)
        except OSError as error:
            raise UserError(
                f"Windows has no program for {target}.", remedy="Choose one in Settings."
            ) from error
    else:
        start(["open" if sys.platform == "darwin" else "xdg-open", target])


def split_command(command: str) -> list[str]:
    """Split a command that the user typed into Settings."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise UserError(
            f"The command {command!r} has an unclosed quote.", remedy="Correct it in Settings."
        ) from error
    if not words:
        raise UserError("The custom command is empty.", remedy="Enter one in Settings.")
    return [os.path.expanduser(words[0]), *words[1:]]
