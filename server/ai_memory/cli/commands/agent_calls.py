"""The commands that agents run.

For `hook` and `mcp-bridge` only `--help` comes this way: `main` runs them without Typer.
"""

import json
import sys
from typing import Annotated, Any

import typer

from ai_memory.cli.common import (
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    print_json,
    report,
    scope,
)
from ai_memory.common.json_object import Json
from ai_memory.contract.common import Where
from ai_memory_hooks.errors import UserError

app = typer.Typer()

_DEEPEST = 50
_TOO_DEEP = f"The arguments are nested more than {_DEEPEST} deep."


@app.command()
def hook(
    agent: Annotated[str, typer.Option(help="The agent's id, such as claude-code.")],
    event: Annotated[str, typer.Option(help="Such as session-start, or the agent's own name.")],
    check_capture: Annotated[
        bool, typer.Option("--check-capture", help="Explain the decision, and store nothing.")
    ] = False,
) -> None:
    """Record one event, from the agent's JSON on standard input. Always exits 0."""
    from ai_memory_hooks import hook as capture_hook

    flags = ["--agent", agent, "--event", event]
    if check_capture:
        flags.append("--check-capture")
    sys.exit(capture_hook.main(flags))


@app.command()
def mcp_bridge(
    agent: Annotated[str, typer.Option(help="The agent's id, to which writes are credited.")] = "",
    no_session_id: Annotated[
        bool, typer.Option("--no-session-id", help="Ignore the session id in the environment.")
    ] = False,
) -> None:
    """Serve the memory tools over standard input and output, for this folder's project."""
    from ai_memory_hooks import bridge

    flags = []
    if agent:
        flags += ["--agent", agent]
    if no_session_id:
        flags.append("--no-session-id")
    sys.exit(bridge.main(flags))


@app.command()
def call(
    tool: Annotated[
        str | None, typer.Argument(help="Such as memory_query. Without it, list the tools.")
    ] = None,
    arguments: Annotated[
        str, typer.Argument(metavar="[JSON]", help="An object, or - to read standard input.")
    ] = "{}",
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Call an MCP tool for this folder's project, and print its result."""
    where = scope(workspace, project)
    if not tool:
        listed = _ask("tools/list", {}, where)
        rows = (f"{each['name']}: {each['description']}" for each in listed["tools"])
        return report(as_json, listed, "\n".join(rows))
    name = tool if tool.startswith("memory_") else f"memory_{tool}"
    given = _parse(sys.stdin.read() if arguments == "-" else arguments)
    result = _ask("tools/call", {"name": name, "arguments": given}, where)
    answer = json.loads(result["content"][0]["text"])
    if result.get("isError"):
        raise UserError(answer["error"], remedy=answer["remedy"])
    return print_json(answer)


def _parse(text: str) -> Json:
    remedy = """Write them like '{"query": "webhook retries"}'."""
    try:
        given = json.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise UserError(f"The arguments are not valid JSON: {error}.", remedy=remedy) from error
    except RecursionError as error:
        raise UserError(_TOO_DEEP, remedy=remedy) from error
    if _is_deeper_than(_DEEPEST, given):
        raise UserError(_TOO_DEEP, remedy=remedy)
    if not isinstance(given, dict):
        raise UserError("The arguments are not a JSON object.", remedy=remedy)
    return given


def _is_deeper_than(levels: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper_than(levels - 1, item) for item in items)


def _ask(method: str, params: Json, where: Where) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    answer = client().request("POST", "/mcp", request, params=where)
    if "error" in answer:
        raise UserError(answer["error"]["message"], remedy="`ai-memory call` lists the tools.")
    return answer["result"]
