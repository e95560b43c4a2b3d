"""Whether agents are reminded of what is known, and what each session was told."""

from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, client, report

app = typer.Typer()
recall_app = typer.Typer(no_args_is_help=True, help="Remind agents of rules, decisions and fixes.")
app.add_typer(recall_app, name="recall")

_MOMENTS = {
    "start": "at its start",
    "prompt": "at a prompt",
    "failure": "at a failure",
    "edit": "at an edit",
}


@recall_app.command("on")
def on(as_json: JsonFlag = False) -> None:
    """Tell agents what is known when it matters. This is the default."""
    _report_state(client().knowledge.switch_recall(enabled=True)["enabled"], as_json)


@recall_app.command("off")
def off(as_json: JsonFlag = False) -> None:
    """Tell agents none of it. Pages are still made, and handoffs and pinned pages still go out."""
    _report_state(client().knowledge.switch_recall(enabled=False)["enabled"], as_json)


@recall_app.command("status")
def status(as_json: JsonFlag = False) -> None:
    """Say whether recall is on."""
    _report_state(client().knowledge.recall()["enabled"], as_json)


@recall_app.command("told")
def told(
    session: Annotated[str, typer.Argument(help="The id that its agent gave it.")],
    as_json: JsonFlag = False,
) -> None:
    """List the pages that a session was told."""
    answer = client().knowledge.told(session)
    lines = [
        f"{_MOMENTS.get(each['moment'], each['moment'])}: "
        + (f"{each['title']} ({each['path']})" if each["path"] else "a page that is gone now")
        for each in answer["told"]
    ]
    report(as_json, answer, "\n".join(lines) or "It was told none.")


def _report_state(enabled: bool, as_json: bool) -> None:
    report(as_json, {"enabled": enabled}, f"Recall is {'on' if enabled else 'off'}.")
