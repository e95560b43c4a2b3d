"""Lets a model merge cold pages and distill sessions."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from ai_memory.cli.common import (
    EverywhereFlag,
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    data_folder,
    report,
    say,
    scope,
    scope_unless,
)
from ai_memory.contract.dreaming import DreamReport, DreamStatus
from ai_memory_hooks.errors import UserError

app = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would be sent; call nothing.")]


class Provider(StrEnum):
    ANTHROPIC = "anthropic"
    OPENAI = "openai"


dream_app = typer.Typer(no_args_is_help=True, help="Let a model merge cold pages. Off by default.")
app.add_typer(dream_app, name="dream")


@dream_app.command("setup")
def dream_setup(
    model: Annotated[str, typer.Option(help="The provider's name for it.")],
    provider: Annotated[
        Provider, typer.Option(help="openai is for anything that speaks its API, such as Ollama.")
    ] = Provider.OPENAI,
    base_url: Annotated[
        str | None, typer.Option(help="Default: Anthropic's, or Ollama on this machine.")
    ] = None,
    key: Annotated[
        bool, typer.Option("--key", help="Ask for an API key, or read it from standard input.")
    ] = False,
    daily_tokens: Annotated[int | None, typer.Option(min=1, help="Default: 100,000.")] = None,
) -> None:
    """Name the model. Nothing is sent until `dream run` or `dream on`."""
    from pydantic import ValidationError

    from ai_memory.upkeep.dreaming.keys import store_key
    from ai_memory.upkeep.dreaming.settings import DreamSettings

    folder = data_folder()
    values: dict[str, Any] = {"provider": provider.value, "model": model, "base_url": base_url}
    try:
        url = DreamSettings(**values).url
    except ValidationError as error:
        raise UserError(
            "--base-url is not a URL.", remedy="Give one such as http://127.0.0.1:11434/v1."
        ) from error
    if key:
        if sys.stdin.isatty():
            secret = typer.prompt("API key", hide_input=True).strip()
        else:
            secret = sys.stdin.read().strip()
        if not (secret and secret.isascii() and secret.isprintable()):
            raise UserError("That is not an API key.", remedy="Give the key alone, on one line.")
        store_key(url, secret)
        values["has_key"] = True
    if daily_tokens:
        values["daily_tokens"] = daily_tokens
    DreamSettings.save(folder, **values | {"base_url": url})
    say(f"Pages will go to {model} at {url}. See which with `ai-memory dream run --dry-run`.")


@dream_app.command("on")
def dream_on(as_json: JsonFlag = False) -> None:
    """Dream whenever the server has been idle for a while."""
    _print_status(client().dream.turn(on=True), as_json)


@dream_app.command("off")
def dream_off(as_json: JsonFlag = False) -> None:
    """Dream only when asked."""
    _print_status(client().dream.turn(on=False), as_json)


@dream_app.command("status")
def dream_status(as_json: JsonFlag = False) -> None:
    """Show the model, and the tokens spent today."""
    _print_status(client().dream.status(), as_json)


@dream_app.command("run")
def dream_run(
    dry_run: DryRun = False,
    everywhere: EverywhereFlag = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Merge cold pages now, into new pages that cite them."""
    where = scope_unless(everywhere, workspace, project)
    done = client().dream.run(where, dry_run=dry_run)
    _print_run(done, dry_run, as_json)


@dream_app.command("distill")
def dream_distill(
    session: Annotated[str | None, typer.Argument(help="Default: the latest finished.")] = None,
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write down the decisions and gotchas of a finished session."""
    done = client().dream.distill(scope(workspace, project), session, dry_run=dry_run)
    _print_run(done, dry_run, as_json)


def _print_run(done: DreamReport, dry_run: bool, as_json: bool) -> None:
    if dry_run:
        lines = [f"{g['topic']}: {', '.join(g['paths'])}" for g in done["groups"]]
        lines.append(f"At most {done['most_tokens']:,} tokens. Nothing was sent.")
    elif change := done["change"]:
        lines = [f"Wrote {address}" for address in change["pages"]]
        lines.append(f"{done['tokens']:,} tokens. `ai-memory review undo` takes it back.")
    else:
        lines = [f"No page was written. {done['tokens']:,} tokens."]
    report(as_json, done, "\n".join(lines))
    if stopped := done["stopped"]:
        raise UserError(stopped["problem"], remedy=stopped["remedy"])


def _print_status(state: DreamStatus, as_json: bool) -> None:
    lines = ["No model is set up, so nothing is ever sent. See `ai-memory dream setup --help`."]
    if state["model"]:
        when = "in idle time" if state["enabled"] else "only when asked"
        lines = [
            f"{state['model']} at {state['base_url']}, {when}.",
            f"{state['tokens_today']:,} of {state['daily_tokens']:,} tokens spent today.",
        ]
    lines += [f"{each['problem']} {each['remedy']}" for each in state["problems"]]
    report(as_json, state, "\n".join(lines))
