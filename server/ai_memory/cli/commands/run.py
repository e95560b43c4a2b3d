import os
from typing import Annotated

import typer

from ai_memory.cli.common import Panel, client, data_folder
from ai_memory_hooks.capture.checkout import find_checkout, real_folder
from ai_memory_hooks.errors import UserError

PANEL = Panel.WORK
app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    words: Annotated[list[str] | None, typer.Argument(metavar="[AGENT] [ARGS]...")] = None,
    name: Annotated[
        str | None, typer.Option("--workstream", metavar="NAME", help="Instead of `default`.")
    ] = None,
    or_new: Annotated[bool, typer.Option("--or-new", help="Create it if need be.")] = False,
    new: Annotated[str | None, typer.Option(metavar="NAME", help="Start a workstream.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start a new native session.")] = False,
    yolo: Annotated[bool, typer.Option("--yolo", help="Turn the agent's approvals off.")] = False,
    executable: Annotated[str | None, typer.Option(help="The agent's program.")] = None,
    env: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE")] = None,
    no_autowire: Annotated[
        bool, typer.Option("--no-autowire", help="Leave the agent's settings alone.")
    ] = False,
    require_server: Annotated[
        bool, typer.Option("--require-server", help="Do not start without the server.")
    ] = False,
) -> None:
    """Run an agent in a workstream: it resumes its own session, and hears what others did.

    Options go before AGENT. All that follows it is the agent's. With no AGENT, the last one runs.
    """
    from ai_memory.workstreams import launch, runner
    from ai_memory.workstreams.child import exit_like
    from ai_memory.workstreams.store import DEFAULT_NAME, Workstreams

    if name is not None and new is not None:
        raise UserError("--workstream and --new both name a workstream.", remedy="Give one.")
    chosen = next(given for given in (new, name, DEFAULT_NAME) if given is not None)
    workstreams, cwd = Workstreams(data_folder()), os.getcwd()
    worktree = find_checkout(real_folder(cwd)).worktree
    workstreams.notice_moves(worktree)
    last_agents = (
        each.agent
        for each in (() if words else workstreams.all())
        if each.worktree == worktree and (new or each.name.casefold() == chosen.casefold())
    )
    agent_name, *arguments = words or [next(last_agents, "")]
    if not agent_name:
        raise UserError("No agent has run here yet.", remedy="Name one: `ai-memory run claude`.")
    request = runner.Request(
        launch.agent_to_run(agent_name),
        cwd,
        arguments,
        fresh=fresh,
        yolo=yolo,
        autowire=not no_autowire,
        executable=executable,
        env=dict(map(_assignment, env or ())),
    )
    request.command()  # What cannot start should leave no workstream behind.
    if require_server:
        client().get("/healthz")
    if not launch.opens_session(request.agent, arguments):
        exit_like(runner.run_alone(request))
    try:
        workstream = workstreams.open(
            worktree, chosen, may_exist=new is None, may_create=or_new or name is None
        )
    except OSError as error:
        runner.tell(f"The data folder is unusable ({error.strerror}), so there is no workstream.")
        exit_like(runner.run_alone(request))
    exit_like(runner.run_in(workstreams, workstream, request))


def _assignment(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not name or not has_value:
        raise UserError("--env needs a name and a value.", remedy="Write it as NAME=VALUE.")
    return name, value
