"""`search` has a module to itself, since it is run often and must start fast."""

import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from ai_memory.cli.common import (
    JsonFlag,
    ProjectOption,
    WorkspaceOption,
    client,
    data_folder,
    print_json,
    say,
    scope,
)
from ai_memory.cli.options import options_with_values

if TYPE_CHECKING:
    from ai_memory.contract.common import Scope
    from ai_memory.contract.search import ExplanationView, HitView

app = typer.Typer()

_LONGEST_MEAN_WORD = 15  # In characters. Text with longer ones is left for the terminal to wrap.


def _option(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar)


class _SearchCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """People search for flags too, so `--no-verify` and `-Wunused` are words like any other."""
        own = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        with_values = options_with_values(self)
        arguments = []
        remaining = iter(args)
        for argument in remaining:
            name = argument.partition("=")[0].rstrip("0123456789")  # As in `-n5`.
            if argument in with_values:
                arguments += [argument, *islice(remaining, 1)]
            elif argument == "--":
                arguments += [argument, *remaining]
            elif argument.startswith("-") and name not in own:
                arguments.append(f" {argument}")  # With a space, the parser takes it for a word.
            else:
                arguments.append(argument)
        return super().parse_args(ctx, arguments)


@app.command(cls=_SearchCommand)
def search(
    query: Annotated[list[str] | None, typer.Argument(help="A question, name or error.")] = None,
    limit: Annotated[int, typer.Option("-n", "--limit", help="How many hits.")] = 10,
    kind: Annotated[str | None, _option("Such as session, decision or handoff.", "NAME")] = None,
    tier: Annotated[str | None, _option("Such as episodic or semantic.", "NAME")] = None,
    tag: Annotated[str | None, _option("Pages with this tag.", "NAME")] = None,
    agent: Annotated[str | None, _option("Sessions of this agent.", "ID")] = None,
    file: Annotated[str | None, _option("Pages about this source file or folder.", "PATH")] = None,
    path_prefix: Annotated[str | None, _option("Such as decisions/.", "START")] = None,
    since: Annotated[str | None, _option("The first day: 2026-03-01, 7d, 2w.", "DAY")] = None,
    until: Annotated[str | None, _option("The last day.", "DAY")] = None,
    everywhere: Annotated[bool, typer.Option("--global", help="Search every project.")] = False,
    expired: Annotated[bool, typer.Option("--include-expired", help="Expired pages too.")] = False,
    pin_first: Annotated[bool, typer.Option("--pin-first", help="Pinned pages on top.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each page ranked.")] = False,
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search sessions and pages. With no words, list the newest that pass the filters."""
    answer = client().search.find(
        scope(workspace, project),
        " ".join(word.strip() for word in query or ()),
        everywhere=everywhere,
        limit=limit,
        kind=kind,
        tier=tier,
        tag=tag,
        agent=agent,
        file=file and _from_checkout(file),
        path_prefix=path_prefix,
        since=since,
        until=until,
        include_expired=expired,
        pin_first=pin_first,
        explain=explain,
    )
    searched = _project(answer["scope"]) if answer["scope"] else None
    if as_json:
        print_json(answer)
    elif answer["hits"]:
        for number, hit in enumerate(answer["hits"], 1):
            _show(number, hit, searched)
    elif searched:
        say(f"Nothing found in {searched}. --global searches every project.")
    else:
        say("Nothing found in any project.")
    for each in answer["problems"]:
        print(f"! {each['problem']} {each['remedy']}", file=sys.stderr)


def _from_checkout(file: str) -> str:
    """Done here because only this machine can follow `..`, `~` and links."""
    from ai_memory.search.source_paths import as_cited

    path = Path(os.path.expanduser(file))
    if not path.is_absolute() and path.parts[:1] not in ((), ("..",)):
        return file
    folder = path if os.path.isdir(path) else path.parent
    whole = str(folder.resolve() / path.relative_to(folder))
    # A team's server does not know this checkout. A server on this machine knows the others too.
    here = _worktree(Path.cwd())
    return as_cited(whole, [here]) if _worktree(folder.resolve()) == here else whole


def _worktree(folder: Path) -> str:
    from ai_memory_hooks.capture.policy import Policy

    return Policy(str(folder), str(data_folder().root)).checkout.worktree


def _project(named: "Scope") -> str:
    return f"{named['workspace']}/{named['project']}"


def _show(number: int, hit: "HitView", searched: str | None) -> None:
    place = hit["path"] if _project(hit) == searched else f"{_project(hit)}: {hit['path']}"
    if hit["server"] and not searched:
        place += f" on {hit['server']}"
    say(f"{number}. {hit['title']}")
    say(f"   {place}  ({hit['kind']}, {hit['date'][:10]})")
    for flag in hit["flags"]:
        say(f"   ! It {flag}")
    if hit["snippet"]:
        snippet = _for_a_terminal(hit) if sys.stdout.isatty() else hit["snippet"]
        typer.echo(f"   {snippet}")  # It holds no control codes but ours.
    if hit["explanation"]:
        for line in _explained(hit["explanation"], hit["score"]):
            say(f"   {line}")
    say()


def _for_a_terminal(hit: "HitView") -> str:
    """The snippet, wrapped and with its matches in bold."""
    import shutil
    import textwrap

    width = max(20, min(shutil.get_terminal_size().columns - 4, 100))
    text = hit["snippet"]
    # Lines break only at spaces, so that the highlights still fit. Chinese has too few of them.
    if len(text) / len(text.split(" ")) < _LONGEST_MEAN_WORD:
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        text = "\n".join(lines)
    if not os.environ.get("NO_COLOR"):
        for start, end in reversed(hit["highlights"]):
            text = text[:start] + typer.style(text[start:end], bold=True) + text[end:]
    return text.replace("\n", "\n   ")


def _explained(explanation: "ExplanationView", score: float) -> Iterator[str]:
    for signal in explanation["signals"]:
        yield f"+ {signal['score']:.2f}  {signal['name']}: {signal['reason']}"
    for weight in explanation["weights"]:
        yield f"x {weight['factor']:.2f}  {weight['reason']}"
    yield f"= {score:.2f}"
