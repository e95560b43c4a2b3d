"""Finds the change that wrote one line. Where the evidence allows several, it names none."""

import math
import os
from dataclasses import dataclass, field

from ai_memory.contract.history import WhyEntry
from ai_memory.handoffs.rules import DAY
from ai_memory.history import git_file
from ai_memory.history.authorship import Wrote, did_write, is_rare
from ai_memory.history.file_history import changes_under, names_of
from ai_memory.history.git_file import Blame, FileCommit
from ai_memory.history.linking import (
    LONGEST_UNCOMMITTED,
    Linked,
    Linker,
    is_part_of,
    is_same_commit,
)
from ai_memory.history.past_sessions import Change, Sessions, by_task
from ai_memory.history.target import Target
from ai_memory.history.views import entry_view
from ai_memory.sessions.filter import SessionFilter

# These bound the work for one line, however long the project's history is.
_MOST_SESSIONS = 20
_MOST_VERSIONS = 12
_LONGEST_BRANCH = 60 * DAY

Links = dict[Change, Linked]


@dataclass
class LineAnswer:
    commit: FileCommit | None
    entries: list[WhyEntry] = field(default_factory=list)
    candidates: list[WhyEntry] = field(default_factory=list)
    unknown: str | None = None


def explain_line(sessions: Sessions, target: Target, line: int, lines: list[str]) -> LineAnswer:
    """`lines` are all of the file, as it is on disk."""
    names = names_of(target)
    blame = git_file.blame(target.worktree, target.name, line) if target.is_in_git else None
    if not blame:
        links = _uncommitted_changes(sessions, target, names)
        return _decided(target, None, links, lines[line - 1], lines)
    commit = git_file.last_commit(target.worktree, list(names), blame.commit)
    if not commit or commit.hash != blame.commit:
        problem = f"This line came from the merge {blame.commit[:7]}, and no session is tied to it."
        return LineAnswer(None, unknown=problem)
    links = _committed_changes(sessions, target, names, blame, commit)
    return _decided(target, commit, links, lines[line - 1], lines)


def _uncommitted_changes(sessions: Sessions, target: Target, names: dict[str, float]) -> Links:
    last = git_file.last_commit(target.worktree, list(names)) if target.is_in_git else None
    since = last.authored_at if last else 0
    wanted = SessionFilter(active_since=since, limit=_MOST_SESSIONS)
    changes = changes_under(sessions, target, names, wanted)
    here = [each for each in changes if each.worktree == target.worktree and each.edit.at >= since]
    if not here or not target.is_in_git:
        return dict.fromkeys(here, Linked("none"))
    linker = Linker(target.worktree, list(names), here, min(each.edit.at for each in here) - 1)
    return {change: Linked("none") for change in here if linker.link(change).link == "none"}


def _committed_changes(
    sessions: Sessions, target: Target, names: dict[str, float], blame: Blame, commit: FileCommit
) -> Links:
    since = min(commit.authored_at, commit.committed_at) - _LONGEST_BRANCH
    changes: dict[object, Change] = {}
    # A rebase may come long after the work, and many sessions later.
    for until in {commit.authored_at, commit.committed_at}:
        wanted = SessionFilter(active_since=since, started_before=until + 1, limit=_MOST_SESSIONS)
        for change in changes_under(sessions, target, names, wanted):
            if since <= change.edit.at < max(commit.authored_at, commit.committed_at) + 1:
                changes[change.session.key, change.edit.path, change.edit.at] = change
    if not changes:
        return {}
    until = commit.committed_at
    linker = Linker(target.worktree, list(names), list(changes.values()), since, until)
    older = git_file.ancestors(target.worktree, list(names), commit.hash, since) - {commit.hash}
    origins = _origins(target, commit, blame.line, linker.commits, older)
    links = {change: linker.link(change) for change in changes.values()}
    found = {c: link for c, link in links.items() if link.commit and link.commit.hash in origins}
    if any(link.link != "recorded" for link in found.values()):
        found |= _lost_in(commit, links)
    return found


def _origins(
    target: Target, commit: FileCommit, line: int, others: list[FileCommit], older: set[str]
) -> set[str]:
    """The commit that first had the line, before any amend, rebase or squash, and its copies."""
    text = commit.added.get(line, "").strip()
    # One of these may have added the same line, which was then removed.
    ancestors = [other for other in others if other.hash in older]
    possible = []
    for other in others:
        if other.hash == commit.hash or text not in map(str.strip, other.added.values()):
            continue
        if any(is_same_commit(other, ancestor) for ancestor in ancestors):
            continue
        if is_rare(text) or is_part_of(other, commit):
            possible.append(other)
    versions = []
    for other in possible[:_MOST_VERSIONS]:
        if git_file.line_before(target.worktree, other.blob, commit.blob, line) in other.added:
            versions.append(other)
    versions.append(commit)
    # Within one second, the smaller commit is the part and the larger is the squash.
    first = min(versions, key=lambda each: (each.committed_at, len(each.added)))
    return {each.hash for each in versions if each.added_texts == first.added_texts}


def _lost_in(commit: FileCommit, links: Links) -> Links:
    """Changes whose commits git no longer has, and which may have been squashed into this one."""
    start = commit.authored_at - LONGEST_UNCOMMITTED
    return {
        change: linked
        for change, linked in links.items()
        if linked.recorded and not linked.commit and change.edit.at >= start
    }


def _decided(
    target: Target, commit: FileCommit | None, links: Links, text: str, lines: list[str]
) -> LineAnswer:
    """Of the changes that went into the line's first commit, or that are in none yet."""
    file_text = "\n".join(lines)
    verdicts = {task[0]: did_write(task, text, file_text) for task in by_task(list(links))}
    possible = [change for change, wrote in verdicts.items() if wrote is not Wrote.NO]
    sure = [change for change in possible if verdicts[change] is Wrote.YES]
    if sure and is_rare(text):
        possible = sure
    entries = [entry_view(change, links[change], commit) for change in possible]
    if not possible:
        return LineAnswer(commit, unknown="No recorded session is known to have written this line.")
    if len(possible) > 1:
        problem = (
            f"{len(possible)} tasks changed this file, and nothing shows which wrote the line."
        )
        return LineAnswer(commit, candidates=entries, unknown=problem)
    # When git replaces a commit, it may write the file anew.
    is_replaced = entries[0]["original_commit"] is not None
    if not sure and not is_replaced and _was_changed_afterwards(target, possible[0], commit):
        problem = "The file was changed again after the agent's turn, perhaps on this line."
        return LineAnswer(commit, candidates=entries, unknown=problem)
    return LineAnswer(commit, entries=entries)


def _was_changed_afterwards(target: Target, change: Change, commit: FileCommit | None) -> bool:
    """Between the agent's turn and the commit. The file's time shows it until its next change."""
    committed_by = commit.committed_at + 1 if commit else math.inf
    if not change.turn_ended_at < os.stat(target.path).st_mtime < committed_by:
        return False
    return not commit or git_file.blob_on_disk(target.worktree, target.name) == commit.blob
