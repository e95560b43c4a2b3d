import sys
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
from ai_memory_hooks.errors import UserError

PANEL = Panel.PRIVACY
app = typer.Typer(
    no_args_is_help=True,
    help="Destroy something for good: in the spool, journal, index, wiki and its git history.",
)

Yes = Annotated[bool, typer.Option("--yes", "--confirm", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")]
_MOST_LISTED = 20
_NOT_SEARCHED = (
    "The data folder and the wiki's history were searched for the text. Backups and the agents' "
    "own transcripts were not. Revoke any secret that leaked."
)


@app.command()
def session(
    session_id: Annotated[str, typer.Argument(metavar="ID", help="As in its page's front matter.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """A session, what others inherited from it, and the pages made from it."""
    _purge({"session": session_id}, {}, yes, dry_run, as_json)


@app.command()
def page(
    path: Annotated[str, typer.Argument(help="Inside the project. It may be deleted already.")],
    workspace: WorkspaceOption = None,
    project: ProjectOption = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Every version of a page. A session's page stands for the session."""
    _purge({"path": path}, scope(workspace, project), yes, dry_run, as_json)


@app.command("project")
def whole_project(
    name: Annotated[str, typer.Argument(help="NAME or WORKSPACE/NAME.")],
    workspace: WorkspaceOption = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """All of a project's sessions and pages. Its checkout is not touched."""
    named_workspace, _, project = name.rpartition("/")
    where = {"workspace": named_workspace or workspace, "project": project}
    _purge({"whole_project": True}, where, yes, dry_run, as_json)


def _purge(
    subject: dict[str, object], where: Json, yes: bool, dry_run: bool, as_json: bool
) -> None:
    server = client()
    plan = server.request("POST", "/api/purge", subject, params=where, timeout=None)
    listing = _listing(plan)
    if dry_run:
        return report(as_json, plan, f"This would destroy {listing}")
    if not yes:
        if as_json or not sys.stdin.isatty():
            raise UserError(
                "A purge cannot be undone, and there is no terminal to ask in.",
                remedy="See what would go with --dry-run, then pass --yes.",
            )
        report(False, plan, f"This destroys, with no way back, {listing}\n")
        if typer.prompt('Type "purge" to go on', default="", show_default=False) != "purge":
            raise UserError("Nothing was purged.", remedy="That was not confirmed.")
    confirmed = subject | {"confirmation": plan["confirmation"]}
    plan = server.request("POST", "/api/purge", confirmed, params=where, timeout=None)
    return report(as_json, plan, f"Purged {_listing(plan)}\n\n{_NOT_SEARCHED}")


def _listing(plan: Json) -> str:
    lines = [f"from {plan['workspace']}/{plan['project']}:"]
    lines += _listed([f"session {each['key']}: {each['title']}" for each in plan["sessions"]])
    lines += _listed([f"page {address}" for address in plan["pages"]])
    lines += _listed([f"copy {address}" for address in plan["copies"]])
    if plan["typed_notes"]:
        lines.append(f"What was typed on {plan['typed_notes']} of these pages is kept.")
        lines += _listed([f"in {address}" for address in plan["kept_in"]])
    if plan["out_of_reach"]:
        lines.append("Not removed from:")
        # All of them: once the text is gone, it cannot be looked for again.
        lines += [f"  {each['place']}\n    {each['remedy']}" for each in plan["out_of_reach"]]
    return "\n".join(lines)


def _listed(items: list[str]) -> list[str]:
    lines = [f"  {item}" for item in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        lines.append(f"  and {len(items) - _MOST_LISTED} more")
    return lines
