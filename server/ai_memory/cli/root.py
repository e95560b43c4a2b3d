"""Finds commands, and is the one place where an expected failure becomes a line of text."""

import importlib
import io
import os
import sys
from collections.abc import Mapping
from functools import cache
from itertools import islice
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ai_memory.cli.command_table import GROUPS, MODULE_OF
from ai_memory.cli.options import options_with_values
from ai_memory_hooks import __version__
from ai_memory_hooks.errors import UserError


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULE_OF)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in MODULE_OF:
            return None
        return _commands_in(MODULE_OF[cmd_name])[cmd_name]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"Usage: ai-memory [--data-dir DIR] COMMAND [ARGS]...\n\n{self.help}\n")
        width = max(map(len, MODULE_OF))
        for group, rows in GROUPS.items():
            formatter.write(f"\n{group}:\n")
            for command, _, summary in rows:
                formatter.write(f"  {command:<{width}}  {summary}\n")
        formatter.write(
            "\n`ai-memory COMMAND --help` explains a command. `--version` prints the version.\n"
            "New here? Try `ai-memory demo`, then `ai-memory setup`.\n"
        )


@cache
def _commands_in(module_name: str) -> Mapping[str, Any]:
    module = importlib.import_module(f"ai_memory.cli.commands.{module_name}")
    return typer.main.get_group(module.app).commands


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ai-memory {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version)] = False,
) -> None:
    """Long-term memory for coding agents: stop one mid-task, and the next continues."""


def run(arguments: list[str]) -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(_without_data_dir(arguments), prog_name="ai-memory")
    except UserError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{error.filename or 'A file'} is unusable: {error.strerror}. Check its permissions."
        )


def _without_data_dir(arguments: list[str]) -> list[str]:
    """`--data-dir` may stand before or after the command, and holds for all that it starts."""
    if not any(argument.startswith("--data-dir") for argument in arguments):
        return arguments
    command: Any = typer.main.get_command(app)
    kept: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        name, has_value, value = argument.partition("=")
        is_word = not argument.startswith("-")
        # From the agent's name on, the arguments of `run` are the agent's own.
        ends_options = command.context_settings.get("allow_interspersed_args") is False
        if argument == "--" or (is_word and ends_options):
            return [*kept, argument, *remaining]
        if name == "--data-dir":
            _use_data_dir(value if has_value else next(remaining, ""))
            continue
        kept.append(argument)
        if argument in options_with_values(command):
            kept += islice(remaining, 1)
        elif is_word and isinstance(command, TyperGroup):
            command = command.get_command(typer.Context(command), argument) or command
    return kept


def _use_data_dir(folder: str) -> None:
    if not folder or folder.startswith("--"):
        raise UserError("--data-dir has no value.", remedy="Give it a folder.")
    os.environ["AI_MEMORY_DATA_DIR"] = os.path.abspath(os.path.expanduser(folder))
