"""Lists what needs a person's word, and takes their answers."""

from typing import Annotated

import typer

from ai_memory.cli.common import (
    EverywhereFlag,
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    note_team_servers_left_out,
    report,
    scope_unless,
)
from ai_memory.contract.knowledge import SuggestionView
from ai_memory.contract.upkeep import FindingView, ReviewAction

app = typer.Typer()

_MOST_PAGES_SHOWN = 10
_REVIEW_ADVICE = "Answer with `ai-memory review keep|supersede|dismiss ID`."
FindingId = Annotated[str, typer.Argument(metavar="ID", help="From `lint` or `review`.")]


@app.command()
def lint(
    everywhere: EverywhereFlag = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on any finding.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List contradictions, duplicates, stale pages and broken links. Changes nothing."""
    where = scope_unless(everywhere, workspace, project)
    answer = client().upkeep.lint(where)
    blocks = [_describe_finding(finding, everywhere) for finding in answer["findings"]]
    report(
        as_json, answer, "\n\n".join([*blocks, _REVIEW_ADVICE]) if blocks else "Nothing to review."
    )
    if everywhere:
        note_team_servers_left_out()
    if strict and blocks:
        raise typer.Exit(1)


def _describe_finding(finding: FindingView, with_project: bool) -> str:
    place = f" in {finding['workspace']}/{finding['project']}" if with_project else ""
    lines = [f"{finding['id']}  {finding['kind']}{place}: {finding['message']}"]
    for page in finding["pages"][:_MOST_PAGES_SHOWN]:
        line = f"  {page['path']}"
        if page["quote"]:
            line += f': "{page["quote"]}"'
        lines.append(line)
    if more := len(finding["pages"][_MOST_PAGES_SHOWN:]):
        lines.append(f"  and {more} more")
    return "\n".join(lines)


review_app = typer.Typer(
    help="Keep or drop suggested knowledge, and answer what `lint` found. Alone, it lists "
    "the suggestions."
)
app.add_typer(review_app, name="review")


@review_app.callback(invoke_without_command=True)
def review(context: typer.Context, as_json: JsonFlag = False) -> None:
    if not context.invoked_subcommand:
        review_list(as_json=as_json)


@review_app.command("list")
def review_list(
    everywhere: EverywhereFlag = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List what may be worth remembering. No agent is told it until you keep it."""
    answer = client().knowledge.suggestions(scope_unless(everywhere, workspace, project))
    blocks = [_describe_suggestion(each, everywhere) for each in answer["suggestions"]]
    advice = "Answer with `ai-memory review keep|dismiss ID`."
    report(as_json, answer, "\n\n".join([*blocks, advice]) if blocks else "No suggestions.")


def _describe_suggestion(suggestion: SuggestionView, with_project: bool) -> str:
    place = f" in {suggestion['workspace']}/{suggestion['project']}" if with_project else ""
    heading = f"{suggestion['id']}  {suggestion['kind']}{place}: {suggestion['title']}"
    lines = [f"  {line}" for line in suggestion["text"].splitlines() if line.strip("> ")]
    return "\n".join([heading, *lines])


@review_app.command("keep")
def review_keep(
    finding: FindingId,
    path: Annotated[str | None, typer.Option(help="Default: the newest page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a page of a suggestion. For a finding: this page is right, and supersedes the others."""
    _answer_finding(finding, "keep", path, as_json)


@review_app.command("supersede")
def review_supersede(
    finding: FindingId,
    path: Annotated[str | None, typer.Option(help="Default: the oldest page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """This page no longer holds. It stays, but leaves briefings and ranks lower."""
    _answer_finding(finding, "supersede", path, as_json)


@review_app.command("dismiss")
def review_dismiss(finding: FindingId, as_json: JsonFlag = False) -> None:
    """Do not list this suggestion or finding again."""
    _answer_finding(finding, "dismiss", None, as_json)


@review_app.command("undo")
def review_undo(
    revision: Annotated[str | None, typer.Argument(help="Default: the latest.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Take back an answer, or a dream."""
    change = client().upkeep.undo(revision)
    report(as_json, change, f"Undone, in {', '.join(change['pages'])}.")


def _answer_finding(finding: str, action: ReviewAction, path: str | None, as_json: bool) -> None:
    change = client().upkeep.review({}, finding, action, path)
    command = f"ai-memory review undo {change['revision'] or ''}".strip()
    pages = ", ".join(change["pages"])
    if not pages:
        text = f"Dismissed. `ai-memory review keep {finding}` still makes a page of it."
    elif change["message"] == f"keep {finding}":
        text = f"Wrote {pages}. `{command}` takes it back."
    else:
        text = f"Marked {pages}. `{command}` takes it back."
    report(as_json, change, text)
