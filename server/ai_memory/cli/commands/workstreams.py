"""Starts agents in workstreams, and lists those."""

import os
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, client, data_folder, report, say
from ai_memory_hooks.capture.checkout import find_checkout, real_folder
from ai_memory_hooks.errors import NotFoundError, UserError

app = typer.Typer()

_MAX_CHOICES = 20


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
    agent_name, *arguments = words or [""]
    if not words:
        here = [each for each in workstreams.all() if each.worktree == worktree]
        # A new workstream has no agent yet, so it takes the one that ran last in this checkout.
        if not new:
            here = [each for each in here if each.name.casefold() == chosen.casefold()]
        if here:
            agent_name = here[0].agent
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
        client().server.health()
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


@app.command("continue")
def continue_(
    agent: Annotated[str | None, typer.Argument(help="Instead of the one that ran last.")] = None,
    workstream_id: Annotated[
        str | None, typer.Option("--id", help="Another workstream, by its id.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start a new native session.")] = False,
) -> None:
    """Go on with the last workstream, from any folder."""
    from ai_memory.cli.continuing import go_on
    from ai_memory.workstreams.store import Workstreams

    workstreams = Workstreams(data_folder())
    known = [workstreams.get(workstream_id)] if workstream_id else workstreams.all()
    if not known or not known[0].agent:
        raise NotFoundError("There is no workstream yet.", remedy="Use `ai-memory run AGENT`.")
    go_on(workstreams, known[0], agent, fresh=fresh)


@app.command()
def resume(
    agent: Annotated[str | None, typer.Argument(help="Instead of the one that ran last.")] = None,
    search: Annotated[str, typer.Option(help="Words from its name, path or prompts.")] = "",
    fresh: Annotated[bool, typer.Option("--fresh", help="Start a new native session.")] = False,
) -> None:
    """Pick a workstream from any checkout, and go on with it."""
    from ai_memory.cli.continuing import go_on, row
    from ai_memory.workstreams.store import Workstreams

    found = client().workstreams.find(search=search, limit=_MAX_CHOICES)["workstreams"]
    if not found:
        raise NotFoundError(
            f"No workstream mentions {search!r}." if search else "There is no workstream yet.",
            remedy="Start one with `ai-memory run AGENT`.",
        )
    choices = {str(number): view for number, view in enumerate(found, 1)}
    for number, view in choices.items():
        say(f"{number:>2}  {row(view)}")
    answer = typer.prompt("Which one?", default="1").strip()
    if answer not in choices:
        raise UserError(f"{answer!r} is not in the list.", remedy=f"Choose 1 to {len(found)}.")
    workstreams = Workstreams(data_folder())
    go_on(workstreams, workstreams.get(choices[answer]["id"]), agent, fresh=fresh)


workstreams_app = typer.Typer()
app.add_typer(workstreams_app, name="workstreams")


@workstreams_app.callback(invoke_without_command=True)
def workstreams(
    context: typer.Context,
    everywhere: Annotated[bool, typer.Option("--global", help="In every checkout.")] = False,
    search: Annotated[str, typer.Option(help="Words from a name, a path or a prompt.")] = "",
    limit: Annotated[int, typer.Option("-n", "--limit", min=1)] = 50,
    as_json: JsonFlag = False,
) -> None:
    """List this checkout's workstreams."""
    if context.invoked_subcommand is None:
        from ai_memory.cli.continuing import row

        cwd = None if everywhere else os.getcwd()
        answer = client().workstreams.find(cwd=cwd, search=search, limit=limit)
        nothing = "No workstream was found. `ai-memory run AGENT` starts one."
        report(as_json, answer, "\n".join(map(row, answer["workstreams"])) or nothing)


@workstreams_app.command("rename")
def workstreams_rename(old: str, new: str, as_json: JsonFlag = False) -> None:
    """Rename one of this checkout's workstreams. It may be running."""
    from ai_memory.workstreams.store import Workstreams

    worktree = find_checkout(real_folder(os.getcwd())).worktree
    renamed = Workstreams(data_folder()).rename(worktree, old, new)
    report(as_json, {"id": renamed.id, "name": renamed.name}, f"It is now {renamed.name!r}.")
