"""The table of commands agrees with their modules, and keeps the program quick to start."""

import importlib
import pkgutil
import subprocess
import sys

import typer

from ai_memory.cli import commands
from ai_memory.cli.command_table import GROUPS, MODULE_OF

_LIST_MODULES_AT_EXIT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from ai_memory.cli.main import main
main()
"""


def modules_imported_by(*arguments, cwd=None):
    program = [sys.executable, "-c", _LIST_MODULES_AT_EXIT, *arguments]
    done = subprocess.run(program, capture_output=True, text=True, check=True, cwd=cwd)
    return set(done.stderr.split())


def command_modules(modules):
    return {name for name in modules if name.startswith("ai_memory.cli.commands.")}


def test_each_command_has_one_row_that_names_its_module():
    defined = []
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        defined += [(name, found.name) for name in typer.main.get_group(module.app).commands]
    listed = [(name, module) for rows in GROUPS.values() for name, module, _ in rows]
    assert sorted(listed) == sorted(defined)


def test_help_gives_each_command_a_line_within_80_columns(sandbox):
    lines = sandbox.cli("--help").stdout.splitlines()
    assert [line for line in lines if len(line) > 80] == []
    assert [line.split()[0] for line in lines if line.startswith("  ")] == list(MODULE_OF)


def test_help_imports_no_command(sandbox):
    modules = modules_imported_by("--help")
    assert "ai_memory.cli.command_table" in modules
    assert command_modules(modules) == set()


def test_search_imports_no_other_command_and_no_heavy_library(sandbox, repo):
    sandbox.cli("status", cwd=repo)  # Starts the server.
    modules = modules_imported_by("search", "anything", cwd=repo)
    assert command_modules(modules) == {"ai_memory.cli.commands.search"}
    assert not modules & {"filelock", "http.client", "keyring", "psutil", "pydantic", "rich"}
