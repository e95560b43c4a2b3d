import os
import sys
from typing import Annotated

import typer

from ai_memory.cli import installing
from ai_memory.cli.common import JsonFlag, Panel, data_folder, print_json, say
from ai_memory.cli.installing import ReplaceRustFlag, YesFlag, ask
from ai_memory.client import stop_server
from ai_memory.storage.credentials import ensure_token
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.agents import all_agents, find_agent
from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.capture.choices import ALLOWLIST, DENYLIST, MODES, CaptureChoices, set_mode
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install import connect, login_item
from ai_memory_hooks.install.plan import Plan
from ai_memory_hooks.install.service import service_for

PANEL = Panel.START
app = typer.Typer()

_WHAT_IS_RECORDED = {
    DENYLIST: "Every repository that these agents work in is recorded, on this machine only. To "
    "record just those that you turn on, use `ai-memory capture mode allowlist`.",
    ALLOWLIST: "In allowlist mode, nothing is recorded in a repository until you run "
    "`ai-memory capture on` there, or write an `.ai-memory.toml` in it.",
}


@app.command()
def setup(
    only_plan: Annotated[
        bool, typer.Option("--plan", help="Show the diff; write nothing.")
    ] = False,
    yes: YesFlag = False,
    agent_names: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", metavar="ID", help="Connect this one, not those found. Repeatable."
        ),
    ] = None,
    no_service: Annotated[bool, typer.Option("--no-service", help="Add no user service.")] = False,
    no_app: Annotated[bool, typer.Option("--no-app", help="Do not use the desktop app.")] = False,
    capture_mode: Annotated[str | None, typer.Option(help="allowlist or denylist.")] = None,
    replace_rust: ReplaceRustFlag = False,
    as_json: JsonFlag = False,
    web: Annotated[bool, typer.Option("--web", hidden=True)] = False,
) -> None:
    """Connect the coding agents on this machine. It is safe to run again."""
    folder = data_folder()
    mode = capture_mode.lower() if capture_mode else CaptureChoices(str(folder.root)).mode
    if mode not in MODES:
        raise UserError(f"{mode!r} is not a capture mode.", remedy="Use allowlist or denylist.")
    if as_json and not (yes or only_plan):
        raise UserError("--json leaves no room for questions.", remedy="Add --yes or --plan.")
    named = {agent.id: agent for agent in map(find_agent, agent_names or [])}
    agents = [*named.values()] or [*filter(connect.is_detected, all_agents())]
    plan = connect.plan_connect(agents, folder.root, replace_rust=replace_rust)
    if not as_json:
        _introduce(agents, plan, mode, with_diff=only_plan)
    if only_plan:
        print_json(_view(folder, plan)) if as_json else installing.show_notes(plan)
        return installing.exit_if_failed(plan, [])

    if not yes:
        if plan.rust_files and not replace_rust:
            replace_rust = ask("The Rust ai-memory has entries there. Replace them?", default=False)
        if not capture_mode and mode == DENYLIST and not plan.receipts.sites:
            mode = DENYLIST if ask("Record every repository?", default=True) else ALLOWLIST
        if plan.changes and not ask("Make these changes?", default=True):
            raise typer.Exit(1)
        # Agents rewrite their own settings, also while the user reads.
        plan = connect.plan_connect(agents, folder.root, replace_rust=replace_rust)
    folder.prepare()
    ensure_token(folder)
    if capture_mode or mode == ALLOWLIST:
        set_mode(str(folder.root), mode)
    connect.apply(plan)
    plan.note(_keep_server_running(folder, yes=yes, may_app=not no_app, may_service=not no_service))
    findings = installing.try_new_hooks(plan)
    if as_json:
        print_json(_view(folder, plan) | {"checks": [vars(finding) for finding in findings]})
    else:
        say()
        installing.show_findings(findings)
        installing.show_notes(plan)
    return installing.exit_if_failed(plan, findings)


def _introduce(agents: list[Agent], plan: Plan, mode: str, *, with_diff: bool) -> None:
    if not agents:
        say("No agent was found. Install one and run this again, or name one with --agent.")
    else:
        say(f"Connecting {', '.join(agent.name for agent in agents)}:")
        say(plan.diff()) if with_diff and plan.changes else installing.show_files(plan)
    say(f"\n{_WHAT_IS_RECORDED[mode]}")


def _view(folder: DataFolder, plan: Plan) -> dict[str, object]:
    agents = [
        {
            "id": each.agent.id,
            "name": each.agent.name,
            "detected": each.detected,
            "connected": each.connected,
            "files": [str(path) for path in each.files],
        }
        for each in connect.connections(folder.root)
    ]
    return {"agents": agents, **installing.plan_view(plan)}


def _keep_server_running(folder: DataFolder, *, yes: bool, may_app: bool, may_service: bool) -> str:
    """Set up one way to keep the server running, and say which."""
    service = service_for(folder.root)
    by_app = "The app starts when you log in, and keeps the server running."
    by_service = "A user service keeps the server running. See `ai-memory service status`."
    if login_item.is_enabled() or service.is_installed():
        return by_service if service.is_installed() else by_app
    if may_app and _has_desktop():
        if yes or ask("Start the app when you log in?", default=True):
            login_item.enable(folder.root)
            return by_app
    elif may_service and (yes or ask("Run the server as a user service?", default=True)):
        try:
            stop_server(folder.root)
            service.install()
        except UserError as error:
            return str(error)
        return by_service
    return "Agents start the server when they need it, and it exits when idle."


def _has_desktop() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
