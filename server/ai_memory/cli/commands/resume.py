from typing import Annotated

import typer

from ai_memory.cli.common import Panel, client, data_folder, say
from ai_memory_hooks.errors import NotFoundError, UserError

PANEL = Panel.WORK
app = typer.Typer()

_MAX_CHOICES = 20


@app.command()
def resume(
    agent: Annotated[str | None, typer.Argument(help="Instead of the one that ran last.")] = None,
    search: Annotated[str, typer.Option(help="Words from its name, path or prompts.")] = "",
    fresh: Annotated[bool, typer.Option("--fresh", help="Start a new native session.")] = False,
) -> None:
    """Pick a workstream from any checkout, and go on with it."""
    from ai_memory.cli.continuing import go_on, row
    from ai_memory.workstreams.store import Workstreams

    found = client().get("/api/workstreams", search=search, limit=_MAX_CHOICES)["workstreams"]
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
