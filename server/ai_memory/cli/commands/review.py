from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report

PANEL = Panel.UPKEEP
app = typer.Typer(no_args_is_help=True, help="Answer what `lint` found. Each answer is one commit.")

FindingId = Annotated[str, typer.Argument(metavar="ID", help="From `ai-memory lint`.")]


@app.command()
def keep(
    finding: FindingId,
    path: Annotated[str | None, typer.Option(help="Default: the newest page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """This page is right. The pages that repeat or contradict it are superseded."""
    _answer(finding, "keep", path, as_json)


@app.command()
def supersede(
    finding: FindingId,
    path: Annotated[str | None, typer.Option(help="Default: the oldest page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """This page no longer holds. It stays, but leaves briefings and ranks lower."""
    _answer(finding, "supersede", path, as_json)


@app.command()
def dismiss(finding: FindingId, as_json: JsonFlag = False) -> None:
    """This is no problem, and is not to be listed again."""
    _answer(finding, "dismiss", None, as_json)


@app.command()
def undo(
    revision: Annotated[str | None, typer.Argument(help="Default: the latest.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Take back an answer, or a dream."""
    change = client().post("/api/review/undo", {"revision": revision})
    report(as_json, change, f"Undone, in {', '.join(change['pages'])}.")


def _answer(finding: str, action: str, path: str | None, as_json: bool) -> None:
    change = client().post("/api/review", {"id": finding, "action": action, "path": path})
    command = f"ai-memory review undo {change['revision'] or ''}".strip()
    report(as_json, change, f"Marked {', '.join(change['pages'])}. `{command}` takes it back.")
