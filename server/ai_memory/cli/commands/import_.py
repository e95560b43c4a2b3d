import os
from collections import Counter, defaultdict
from typing import Annotated

import typer

from ai_memory.cli.common import (
    JsonFlag,
    Panel,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)
from ai_memory.common.json_object import Json

PANEL = Panel.START
app = typer.Typer()

_MAX_NAMED = 5


@app.command()
def import_(
    folder: Annotated[str, typer.Argument(metavar="DIR")],
    under: Annotated[str, typer.Option(metavar="FOLDER", help="Put the pages in there.")] = "",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace pages that differ. History keeps them.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report; write nothing.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Bring in the Rust ai-memory's data folder, or any folder of Markdown. DIR is only read."""
    request = scope(workspace, project) | {
        "folder": os.path.abspath(os.path.expanduser(folder)),
        "under": under,
        "overwrite": overwrite,
        "dry_run": dry_run,
    }
    result = client().request("POST", "/api/import", request, timeout=None)
    report(as_json, result, _describe(result))


def _describe(result: Json) -> str:
    lines = ["Dry run. Nothing was written."] * result["dry_run"]
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for page in result["pages"]:
        tallies[f"{page['workspace']}/{page['project']}"][page["outcome"]] += 1
    for project, tally in tallies.items():
        lines.append(f"{project}: {', '.join(f'{n} {outcome}' for outcome, n in tally.items())}.")
    lines += ["No page was imported."] * (not tallies)
    for change, label in (("relinked", "Links were fixed"), ("redacted", "Secrets were redacted")):
        if paths := [page["path"] for page in result["pages"] if page[change]]:
            lines.append(f"{label} in {_some(paths)}.")
    if result["allowlist"]:
        lines.append("Allowlist mode comes along: `ai-memory capture on` records a repository.")
    by_reason = defaultdict(list)
    for each in result["left_out"]:
        by_reason[each["reason"]].append(each["path"])
    lines += ["Not brought over:"] * bool(by_reason)
    lines += [f"* {_some(paths)}: {reason}" for reason, paths in by_reason.items()]
    return "\n".join(lines)


def _some(paths: list[str]) -> str:
    more = f" and {len(paths) - _MAX_NAMED} more (see --json)" * (len(paths) > _MAX_NAMED)
    return ", ".join(paths[:_MAX_NAMED]) + more
