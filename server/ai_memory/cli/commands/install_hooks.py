from dataclasses import replace
from typing import Annotated

import typer

from ai_memory.cli import installing
from ai_memory.cli.common import JsonFlag, Panel, data_folder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.capture.choices import set_mode
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install import connect
from ai_memory_hooks.install.checkup import Finding
from ai_memory_hooks.install.choices import Choices

PANEL = Panel.AGENTS
app = typer.Typer()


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
    findings: list[Finding] = []
    if apply:
        folder.prepare()
        if capture_mode:
            set_mode(str(folder.root), capture_mode)
        if auth_token and choices.server_url:
            write_atomically(folder.root / "hooks" / "auth-token", auth_token.strip().encode())
        connect.apply(plan)
        findings = installing.try_new_hooks(plan)
    installing.finish_one_part(plan, apply=apply, as_json=as_json, findings=findings)
