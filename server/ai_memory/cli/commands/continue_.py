from typing import Annotated

import typer

from ai_memory.cli.common import Panel, data_folder
from ai_memory_hooks.errors import NotFoundError

PANEL = Panel.WORK
app = typer.Typer()


@app.command()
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
