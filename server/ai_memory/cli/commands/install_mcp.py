from typing import Annotated

import typer

from ai_memory.cli import installing
from ai_memory.cli.common import JsonFlag, Panel, data_folder
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install import connect
from ai_memory_hooks.install.choices import SERVER_NAME, Choices

PANEL = Panel.AGENTS
app = typer.Typer()

_FLAVORS = ("moonshot", "bedrock", "gemini")


@app.command()
def install_mcp(
    client: Annotated[str, typer.Option("--client", "--agent", metavar="ID")] = "claude-code",
    apply: installing.ApplyFlag = False,
    config_file: installing.ConfigFileOption = None,
    scope: installing.ScopeOption = "global",
    server_url: installing.ServerUrlOption = None,
    name: Annotated[str, typer.Option(help="What the agent calls the server.")] = SERVER_NAME,
    flavor: Annotated[
        str | None, typer.Option(help=f"Simpler tool schemas: {', '.join(_FLAVORS)}.")
    ] = None,
    replace_rust: installing.ReplaceRustFlag = False,
    as_json: JsonFlag = False,
    auth_token: Annotated[str | None, typer.Option(hidden=True)] = None,
    session_aware: Annotated[bool, typer.Option("--session-aware", hidden=True)] = False,
) -> None:
    """Add the memory tools to one agent or editor."""
    agent = find_agent(client)
    if not agent.mcp:
        raise UserError(
            f"{agent.name} has no MCP settings that we know.",
            remedy="Give it `ai-memory mcp-bridge` as a stdio server, or use `install-hooks`.",
        )
    if flavor and flavor.lower() not in _FLAVORS:
        raise UserError(
            f"{flavor!r} is not a flavor.", remedy=f"Use one of: {', '.join(_FLAVORS)}."
        )
    if not name.strip():
        raise UserError("--name is empty.", remedy=f"Leave it out to use {SERVER_NAME}.")
    server = installing.other_server(server_url)
    choices = Choices(server_url=server, server_name=name, flavor=flavor and flavor.lower())
    plan = installing.plan_one_part(
        agent, "mcp", choices, config_file=config_file, scope=scope, replace_rust=replace_rust
    )
    if server:
        plan.note(f"Start {agent.name} with that server's token in AI_MEMORY_AUTH_TOKEN.")
    elif auth_token:
        plan.note("The token was not stored: this entry reaches the local server without one.")
    if apply:
        data_folder().prepare()
        connect.apply(plan)
    installing.finish_one_part(plan, apply=apply, as_json=as_json, findings=[])
