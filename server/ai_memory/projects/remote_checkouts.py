"""The same rule on a team server, for checkouts of which it knows only what their machine says."""

from dataclasses import dataclass, field

from ai_memory.common.names import folded, safe_name
from ai_memory.projects import rule
from ai_memory.projects.format_1 import remote_in, respelled_key
from ai_memory.projects.git_remote import GitRemotes
from ai_memory.projects.known import Known, KnownCheckout, Move
from ai_memory.projects.project import Project


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a machine says of one of its checkouts. One with format 1 says only a key."""

    id: str = ""
    path: str = ""
    remotes: GitRemotes = field(default_factory=GitRemotes)
    user: str = ""
    machine: str = ""


def project_of(known: Known, named: Project, key: str, report: Report) -> Project:
    workspace = safe_name(named.workspace)
    checkout = _find(known, key, report) or _described(key, report)
    return (
        checkout.own_in(workspace)
        or _of_format_1(known, key, workspace)
        or rule.own_project(known, checkout, workspace, named.name)
    )


def note(known: Known, named: Project, project: Project, key: str, report: Report) -> bool:
    """Say whether anything was new."""
    reported = _described(key, report)
    checkout = _find(known, key, report)
    if not checkout:
        checkout = reported
        known.checkouts.append(checkout)
    before = (checkout.path, checkout.remotes, dict(checkout.own))
    if checkout.path != reported.path:
        move = Move(old=checkout.path, new=report.path, user=report.user, machine=report.machine)
        known.moves.append(move)
    checkout.path, checkout.remotes = reported.path, reported.remotes
    checkout.own.setdefault(folded(safe_name(named.workspace)), project)
    return (checkout.path, checkout.remotes, checkout.own) != before


def _described(key: str, report: Report) -> KnownCheckout:
    if not report.id:
        key = respelled_key(key)
        return KnownCheckout(old_key=key, remotes=GitRemotes(remote_in(key)))
    return KnownCheckout(
        id=report.id,
        path=report.path,
        remotes=report.remotes,
        user=report.user,
        machine=report.machine,
    )


def _find(known: Known, key: str, report: Report) -> KnownCheckout | None:
    if not report.id:
        key = respelled_key(key)
        return next((c for c in known.checkouts if c.old_key == key and not c.path), None)
    wanted = (report.id, report.user, report.machine)
    return next((c for c in known.checkouts if (c.id, c.user, c.machine) == wanted), None)


def _of_format_1(known: Known, key: str, workspace: str) -> Project | None:
    """A checkout goes on sending the key that it had then, which may be its upstream or a path."""
    key = respelled_key(key)
    projects = (each.own_in(workspace) for each in known.checkouts if each.old_key == key)
    return next(filter(None, projects), None)
