from typing import Annotated

import typer

from ai_memory.cli.common import (
    EverywhereFlag,
    JsonFlag,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)
from ai_memory.common.json_object import Json

PANEL = Panel.UPKEEP
app = typer.Typer()

_MOST_PAGES_SHOWN = 10
_ADVICE = "Answer with `ai-memory review keep|supersede|dismiss ID`."


@app.command()
def lint(
    everywhere: EverywhereFlag = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on any finding.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List contradictions, duplicates, stale pages and broken links. Changes nothing."""
    answer = client().get("/api/lint", **({} if everywhere else scope(workspace, project)))
    blocks = [_block(finding, everywhere) for finding in answer["findings"]]
    report(as_json, answer, "\n\n".join([*blocks, _ADVICE]) if blocks else "Nothing to review.")
    if strict and blocks:
        raise typer.Exit(1)


def _block(finding: Json, with_project: bool) -> str:
    place = f" in {finding['workspace']}/{finding['project']}" if with_project else ""
    lines = [f"{finding['id']}  {finding['kind']}{place}: {finding['message']}"]
    for page in finding["pages"][:_MOST_PAGES_SHOWN]:
        lines.append(f"  {page['path']}" + (f': "{page["quote"]}"' if page["quote"] else ""))
    if more := len(finding["pages"][_MOST_PAGES_SHOWN:]):
        lines.append(f"  and {more} more")
    return "\n".join(lines)
