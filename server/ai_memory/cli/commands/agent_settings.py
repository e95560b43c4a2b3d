"""Adds one part, hooks or tools, to the settings of one agent."""

from dataclasses import replace
from typing import Annotated

import typer

from ai_memory.cli import installing
from ai_memory.cli.common import JsonFlag, data_folder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.capture.choices import set_mode
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install import connect
from ai_memory_hooks.install.checkup import CheckResult
from ai_memory_hooks.install.choices import SERVER_NAME, Choices

app = typer.Typer()

_FLAVORS = ("moonshot", "bedrock", "gemini")
_FLAVOR_HELP = (
    "Changes nothing: every agent gets the same tool schemas. "
    f"Accepted as in the Rust ai-memory: {', '.join(_FLAVORS)}."
)


@app.command()
def install_hooks(
    agent_name: Annotated[str, typer.Option("--agent", metavar="ID")] = "claude-code",
    apply: installing.ApplyFlag = False,
    config_file: installing.ConfigFileOption = None,
    scope: installing.ScopeOption = "global",
    server_url: installing.ServerUrlOption = None,
    auth_token: Annotated[
        str | None, typer.Option(help="That server's token. It goes to the data folder.")
    ] = None,
    capture_mode: Annotated[str | None, typer.Option(help="allowlist or denylist.")] = None,
    no_capture_prompts: Annotated[
        bool, typer.Option("--no-capture-prompts", help="Do not record what you type.")
    ] = False,
    replace_rust: installing.ReplaceRustFlag = False,
    as_json: JsonFlag = False,
    project_strategy: Annotated[str | None, typer.Option(hidden=True)] = None,
    capture_assistant: Annotated[bool, typer.Option("--capture-assistant", hidden=True)] = False,
) -> None:
    """Add the hooks of one agent. AI_MEMORY_HOOK_PLATFORM chooses their form."""
    folder, agent = data_folder(), find_agent(agent_name)
    if not agent.hooks:
        raise UserError(f"{agent.name} has no hooks.", remedy="Use `ai-memory install-mcp`.")
    server = installing.other_server(server_url)
    choices = Choices(capture_prompts=not no_capture_prompts)
    if choices.form.is_script:
        choices = replace(choices, server_url=server)
    plan = installing.plan_one_part(
        agent, "hooks", choices, config_file=config_file, scope=scope, replace_rust=replace_rust
    )
    if server and not choices.server_url:
        plan.note(
            f"These hooks record into {folder.root}, not to {server}. To have their events sent "
            "on, use `ai-memory server add`."
        )
    findings: list[CheckResult] = []
    if apply:
        folder.prepare()
        if capture_mode:
            set_mode(str(folder.root), capture_mode)
        if auth_token and choices.server_url:
            write_atomically(folder.root / "hooks" / "auth-token", auth_token.strip().encode())
        connect.apply(plan)
        findings = installing.try_new_hooks(plan)
    installing.finish_one_part(plan, apply=apply, as_json=as_json, findings=findings)


@app.command()
def install_mcp(
    client: Annotated[str, typer.Option("--client", "--agent", metavar="ID")] = "claude-code",
    apply: installing.ApplyFlag = False,
    config_file: installing.ConfigFileOption = None,
    scope: installing.ScopeOption = "global",
    server_url: installing.ServerUrlOption = None,
    name: Annotated[str, typer.Option(help="What the agent calls the server.")] = SERVER_NAME,
    flavor: Annotated[str | None, typer.Option(help=_FLAVOR_HELP)] = None,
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
