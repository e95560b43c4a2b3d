"""What git says of a checkout now: its branch, and what became of a session's changes."""

import os
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from ai_memory.common.git import git
from ai_memory.sessions.changes import Changes
from ai_memory.sessions.commits import amended_commits, recent_moves, undone_commits
from ai_memory.sessions.events import GitState
from ai_memory.sessions.paths import OWN_CHECKOUT, is_listed, name_in, path_to
from ai_memory_hooks.capture.policy import DROP, Policy
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.capture.spool import new_id

MAX_UNCOMMITTED = 50
_MAX_WRITTEN = 200
_MAX_EXAMINED = 5_000
# A file's time comes from a coarser clock than a hook's, and can be this far behind it.
_CLOCK_SLACK_SECONDS = 0.01
# In `--porcelain=v2`, how many fields come before the path, by the kind of line.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
# What tools leave behind as they run, in a repository that forgot to ignore it.
_LITTER = ("__pycache__/", "_cache/", "node_modules/", ".pyc", ".coverage", ".DS_Store")


@dataclass(frozen=True)
class Status:
    branch: str
    head: str
    paths: dict[str, None]  # Uncommitted. A wholly untracked folder is one, ending in a slash.
    stashed: frozenset[str]  # The files of the latest stash.
    amended: tuple[str, ...]
    undone: tuple[str, ...]

    def lists(self, name: str) -> bool:
        return is_listed(name, self.paths)


def read_status(policy: Policy) -> Status | None:
    if not policy.checkout.is_git or policy.gate().outcome == DROP:
        return None
    # The user's settings may hide untracked files, which would then look committed.
    options = ("--porcelain=v2", "--branch", "--no-renames", "--untracked-files=normal", "-z")
    if (output := git(policy.folder, "status", "--show-stash", *options)) is None:
        return None
    headers, paths = {}, []
    for line in filter(None, output.split("\0")):
        if line.startswith("# "):
            name, _, value = line[2:].partition(" ")
            headers[name] = value
        elif line[0] in _FIELDS_BEFORE_PATH:
            paths.append(line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1])
    head = headers.get("branch.oid", "").removeprefix("(initial)")
    moves = recent_moves(policy.checkout.worktree)
    return Status(
        branch=clean(headers.get("branch.head", "")),
        head=head,
        paths=dict.fromkeys(paths),
        stashed=_in_latest_stash(policy) if "stash" in headers else frozenset(),
        amended=amended_commits(moves),
        undone=undone_commits(policy.checkout.worktree, moves),
    )


def read_git_state(policy: Policy, edited: Collection[str], now: float) -> GitState | None:
    status = read_status(policy)
    return git_state(status, policy, edited, now) if status else None


def git_state(
    status: Status,
    policy: Policy,
    edited: Collection[str],
    now: float,
    checkout: str = OWN_CHECKOUT,
) -> GitState:
    """Runs no git. The names in `edited` are listed first, so the cap never hides one of them."""
    own = dict.fromkeys(name for name in edited if status.lists(name))
    others = (path for path in status.paths if path not in own)
    listed = [clean(path) for path in islice(others, MAX_UNCOMMITTED) if not policy.ignores(path)]
    number_of_others = len(status.paths) - sum(name in status.paths for name in own)
    stashed = [name for name in edited if name in status.stashed and name not in own]
    return GitState(
        id=new_id(),
        at=now,
        branch=status.branch,
        head=status.head,
        uncommitted=tuple(path_to(checkout, name) for name in (*own, *listed)),
        more_uncommitted=max(number_of_others - MAX_UNCOMMITTED, 0),
        checkout=checkout,
        stashed=tuple(path_to(checkout, name) for name in stashed),
        amended=status.amended if edited else (),
        undone=status.undone if edited else (),
    )


def names_in(checkout: str, changes: Changes) -> list[str]:
    """The session's changed files in one checkout, as that checkout knows them."""
    return [name_in(checkout, f) for f in changes.files if changes.checkout_of(f) == checkout]


def written_by_commands(
    status: Status, policy: Policy, spans: Sequence[tuple[float, float]]
) -> list[str]:
    """The uncommitted files that last changed while one of the session's commands ran."""
    spans = sorted(spans, key=lambda span: span[1])
    ends = [end for _, end in spans]
    written: list[str] = []
    for name in islice(status.paths, _MAX_EXAMINED) if spans else ():
        changed_at = _last_change(os.path.join(policy.folder, name))
        place = bisect_left(ends, changed_at)
        is_in_span = place < len(spans) and spans[place][0] - _CLOCK_SLACK_SECONDS <= changed_at
        if is_in_span and not name.endswith(_LITTER):
            written.append(name)
        if len(written) == _MAX_WRITTEN:
            break
    return [clean(name) for name in written if not policy.ignores(name)]


def reverted_of(status: Status, policy: Policy, edited_at: dict[str, float]) -> list[str]:
    """Of files that were edited and not committed, those that are now as they were before."""
    clean_again = [
        name
        for name, at in edited_at.items()
        if not status.lists(name)
        and _last_change(os.path.join(policy.folder, name)) > at - _CLOCK_SLACK_SECONDS
    ][:MAX_UNCOMMITTED]
    if not clean_again:
        return []
    # Status is silent on an ignored file too, and on one that was put aside.
    ignored = git(policy.folder, "-c", "core.quotePath=false", "check-ignore", "--", *clean_again)
    elsewhere = {*(ignored or "").splitlines(), *_in_latest_stash(policy)}
    return [name for name in clean_again if name not in elsewhere]


def _in_latest_stash(policy: Policy) -> frozenset[str]:
    names = git(policy.folder, "stash", "show", "--include-untracked", "--name-only", "-z")
    return frozenset((names or "").split("\0"))


def _last_change(path: str) -> float:
    """Deleting a file shows in the time of its folder."""
    path = os.path.normpath(path)
    while True:
        try:
            found = os.lstat(path)
        except OSError:
            if path == os.path.dirname(path):
                return 0
            path = os.path.dirname(path)
        else:
            return max(found.st_mtime, found.st_ctime)
