"""Projects that the rule keeps apart from a checkout's, though they may be the same."""

import os

from ai_memory.projects import rule
from ai_memory.projects.git_remote import last_name
from ai_memory.projects.known import Known, KnownCheckout
from ai_memory.projects.project import Project


def relatives(known: Known, checkout: KnownCheckout, project: Project) -> dict[Project, str]:
    """Each with the reason, to follow its name."""
    found = dict.fromkeys(checkout.projects, "was this checkout's project under another marker")
    for other in known.checkouts:
        if other is not checkout and not other.machine and (reason := _likeness(checkout, other)):
            for each in other.projects:
                found.setdefault(each, reason)
    found.pop(project, None)
    return found


def _likeness(checkout: KnownCheckout, other: KnownCheckout) -> str:
    ours, theirs = checkout.remotes, other.remotes
    if other.path == checkout.path:
        return "was at this path before"
    if not ours.repositories.isdisjoint(theirs.repositories):
        return "has the same remote, or is a fork of it"
    if theirs.origin and theirs.origin in (ours.upstream, checkout.left_by):
        return "has the remote that this checkout came from"
    if checkout.left_by and checkout.left_by == other.first_origin:
        return "had the same remote as this checkout"
    if ours.origin and _path_of(ours.origin) == _path_of(theirs.origin):
        return "has a remote of the same name on another host"
    is_namesake = _names(checkout) & _names(other)
    is_copy = bool(checkout.ancestry) and checkout.ancestry == other.ancestry
    if other.path and (is_namesake or is_copy) and not rule.is_in_place(other):
        return f"was at {other.path}, which is gone"
    return ""


def _names(checkout: KnownCheckout) -> set[str]:
    return {os.path.basename(checkout.path).lower(), last_name(checkout.remotes.origin)} - {""}


def _path_of(identity: str) -> str:
    return identity.partition("/")[2]
