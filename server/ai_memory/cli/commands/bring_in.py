"""Fills memory from what exists already."""

import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

import typer

from ai_memory.cli.common import (
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    report,
    scope,
)
from ai_memory.contract.bring_in import BootstrapReport, ImportReport
from ai_memory.contract.common import Scope
from ai_memory_hooks.errors import UserError

app = typer.Typer()

_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_AGE = re.compile(r"(\d{1,4}) ?(d|days?|w|weeks?|months?|y|years?)(?: ago)?")
_OUTCOMES = {"recorded": "already recorded by hooks", "kept": "kept as you edited them"}
_MAX_WARNINGS = 20

_MAX_NAMED = 5


def _without(what: str, help_text: str) -> Any:
    return typer.Option(f"--exclude-{what}", help=f"Leave out {help_text}.")


@app.command()
def bootstrap(
    repo_path: Annotated[str, typer.Option(metavar="DIR", help="The repository.")] = ".",
    since: Annotated[
        str | None, typer.Option(help="Only commits and sessions since 2026-03-01, or 90d.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report; write nothing.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Read everything again, and bring back deleted pages.")
    ] = False,
    no_readme: Annotated[bool, _without("readme", "the README")] = False,
    no_docs: Annotated[bool, _without("docs", "docs, decision records and rules")] = False,
    no_code: Annotated[bool, _without("code", "manifests")] = False,
    no_git: Annotated[bool, _without("git", "git history")] = False,
    no_sessions: Annotated[bool, _without("sessions", "agents' transcripts and notes")] = False,
    as_json: JsonFlag = False,
    resume: Annotated[bool, typer.Option("--resume", hidden=True)] = False,
    max_input_tokens: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Fill memory from the repository and from agents' old sessions. It needs no model.

    Stop it at any time: the next run adds only what is new.
    """
    from rich.console import Console
    from rich.progress import Progress

    from ai_memory.bootstrap import job

    is_left_out = {
        "readme": no_readme,
        "docs": no_docs,
        "code": no_code,
        "git": no_git,
        "sessions": no_sessions,
    }
    exclude = tuple(source for source in is_left_out if is_left_out[source])
    options = job.Options(_moment(since) if since else 0, exclude, dry_run, force)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)
        result = job.bootstrap(
            client(),
            os.path.abspath(os.path.expanduser(repo_path)),
            options,
            lambda done, total: bar.update(task, completed=done, total=total),
        )
    report(as_json, result, _describe_bootstrap(result))


def _moment(text: str) -> float:
    if age := _AGE.fullmatch(text.strip().lower()):
        return time.time() - int(age[1]) * _UNIT_DAYS[age[2][0]] * 86400
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OSError):
        raise UserError(
            f"--since {text[:40]!r} is not a time.", remedy="Write 2026-03-01, 90d or '6 months'."
        ) from None


def _place(named: Scope, server: str | None) -> str:
    project = f"{named['workspace']}/{named['project']}"
    return f"{project} on the team server {server}" if server else project


def _describe_bootstrap(result: BootstrapReport) -> str:
    project = _place(result, result["server"])
    lines = [f"{project}:"]
    if result["dry_run"]:
        lines = [f"Dry run for {project}. Nothing was written."]
        changed = (page for page in result["pages"] if page["outcome"] != "unchanged")
        lines += [f"  {page['outcome']:<8}{page['path']}" for page in changed]
    lines.append(f"Pages: {_tally(page['outcome'] for page in result['pages'])}.")
    lines.append(f"Sessions: {_tally(session['outcome'] for session in result['sessions'])}.")
    lines += [f"* {warning}" for warning in result["warnings"][:_MAX_WARNINGS]]
    if more := len(result["warnings"][_MAX_WARNINGS:]):
        lines.append(f"* And {more} more such remarks.")
    if result["pages"] and not result["dry_run"]:
        lines.append(f"Start with `ai-memory read-page --path {result['pages'][0]['path']}`.")
    return "\n".join(lines)


def _tally(outcomes: Iterable[str]) -> str:
    counts = [
        f"{number} {_OUTCOMES.get(outcome, outcome)}"
        for outcome, number in Counter(outcomes).items()
    ]
    return ", ".join(counts) or "none found"


@app.command("import")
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
    result = client().bring_in.import_folder(
        scope(workspace, project),
        os.path.abspath(os.path.expanduser(folder)),
        under=under,
        overwrite=overwrite,
        dry_run=dry_run,
    )
    report(as_json, result, _describe_import(result))


def _describe_import(result: ImportReport) -> str:
    lines = []
    if result["dry_run"]:
        lines.append("Dry run. Nothing was written.")
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for page in result["pages"]:
        tallies[_place(page, page["server"])][page["outcome"]] += 1
    for project, tally in tallies.items():
        counts = ", ".join(f"{number} {outcome}" for outcome, number in tally.items())
        lines.append(f"{project}: {counts}.")
    if not tallies:
        lines.append("No page was imported.")
    if relinked := [page["path"] for page in result["pages"] if page["relinked"]]:
        lines.append(f"Links were fixed in {_some(relinked)}.")
    if redacted := [page["path"] for page in result["pages"] if page["redacted"]]:
        lines.append(f"Secrets were redacted in {_some(redacted)}.")
    if result["allowlist"]:
        lines.append("Allowlist mode comes along: `ai-memory capture on` records a repository.")
    by_reason = defaultdict(list)
    for each in result["left_out"]:
        by_reason[each["reason"]].append(each["path"])
    if by_reason:
        lines.append("Not brought over:")
    lines += [f"* {_some(paths)}: {reason}" for reason, paths in by_reason.items()]
    return "\n".join(lines)


def _some(paths: list[str]) -> str:
    named = ", ".join(paths[:_MAX_NAMED])
    if len(paths) > _MAX_NAMED:
        return f"{named} and {len(paths) - _MAX_NAMED} more (see --json)"
    return named
