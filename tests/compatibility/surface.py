"""What programs can rely on: commands, routes, answers and MCP tools, a line for each part.

`python -m tests.compatibility.surface` adds what is new to surface.txt. It never removes a line.
"""

import importlib
import pkgutil
from pathlib import Path
from typing import get_args, get_type_hints

import typer
from fastapi import FastAPI

from ai_memory.api import routes
from ai_memory.api.mcp.protocol import TOOLS
from ai_memory.api.mcp.schema import plain_schema
from ai_memory.cli import root
from ai_memory.contract.messages import Message
from tests.support.contract import answer_type, api_routes, fields_of

SNAPSHOT = Path(__file__).with_name("surface.txt")


def modules_of(package):
    for found in pkgutil.iter_modules(package.__path__):
        yield found.name, importlib.import_module(f"{package.__name__}.{found.name}")


def command_lines(name, command):
    yield f"command {name}"
    for parameter in command.params:
        flags = [flag for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-"]
        yield from (f"command {name} {flag}" for flag in flags if "-completion" not in flag)
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from command_lines(f"{name} {word}", subcommand)


def route_lines():
    app = FastAPI()
    for _, module in modules_of(routes):
        app.include_router(module.router)
    for path, methods in app.openapi()["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            given = operation.get("parameters", ())
            yield from (f"{route} ?{each['name']}" for each in given if each["in"] == "query")


def answer_lines():
    for route in api_routes():
        for method in route.methods:
            for path, _ in fields_of(answer_type(route)):
                yield f"answer {method} {route.path} {path}"
    for message in get_args(Message):
        (topic,) = get_args(get_type_hints(message)["topic"])
        yield from (f"message {topic} {path}" for path, _ in fields_of(message))


def surface():
    lines = {*route_lines(), *answer_lines()}
    program = typer.main.get_command(root.app)
    context = typer.Context(program)
    for name in program.list_commands(context):
        lines.update(command_lines(name, program.get_command(context, name)))
    for name, tool in TOOLS.items():
        parameters = plain_schema(tool.arguments).get("properties", {})
        lines.update([f"tool {name}", *(f"tool {name} {each}" for each in parameters)])
    return lines


def released():
    return set(SNAPSHOT.read_text().splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(released() | surface())))
