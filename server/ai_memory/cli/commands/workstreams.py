import os
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, data_folder, report
from ai_memory_hooks.capture.checkout import find_checkout, real_folder

PANEL = Panel.WORK
app = typer.Typer()


@app.callback(invoke_without_command=True)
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
        answer = client().get("/api/workstreams", cwd=cwd, search=search, limit=limit)
        nothing = "No workstream was found. `ai-memory run AGENT` starts one."
        report(as_json, answer, "\n".join(map(row, answer["workstreams"])) or nothing)


@app.command()
def rename(old: str, new: str, as_json: JsonFlag = False) -> None:
    """Rename one of this checkout's workstreams. It may be running."""
    from ai_memory.workstreams.store import Workstreams

    worktree = find_checkout(real_folder(os.getcwd())).worktree
    renamed = Workstreams(data_folder()).rename(worktree, old, new)
    report(as_json, {"id": renamed.id, "name": renamed.name}, f"It is now {renamed.name!r}.")
