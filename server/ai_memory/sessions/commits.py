"""What was committed in a checkout, from git's log of where HEAD has been."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ai_memory.common.git import git
from ai_memory.sessions.commit_messages import fit_to_keep
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.progress import reflog_file, size_of
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.errors import UserError

_MAX_REFLOG_BYTES = 64 * 1024
_MAX_FILES = 200
_RECENT_MOVES = 10
_MAX_UNDONE = 20
_REFLOG_LINE = re.compile(r"(?m)^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*\t([^:\n]*):? ?(.*)")
_ANNOUNCED = re.compile(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,64})\] (.*)$")
_MAKES_COMMITS = re.compile(r"(?s)\bgit\b.*\b(?:commit|cherry-pick|revert)\b")

CommitName = tuple[str, str]  # A worktree, and a hash.
# The message and the files of each. None for one that cannot or may not be read.
Commits = dict[CommitName, tuple[str, list[str]] | None]


@dataclass(frozen=True)
class HeadMove:
    before: str
    after: str
    action: str  # Such as "commit", "commit (amend)", "checkout" or "reset".
    detail: str

    @property
    def branch(self) -> str:
        """The branch that was checked out, if that is what happened."""
        target = self.detail.rpartition(" to ")[2] if self.action == "checkout" else ""
        return "" if self.after.startswith(target) else clean(target)

    @property
    def is_commit(self) -> bool:
        return self.action.startswith(("commit", "cherry-pick", "revert"))

    @property
    def is_plain_commit(self) -> bool:
        return self.action in ("commit", "commit (initial)")


def head_moves(worktree: str, start: int, end: int) -> list[HeadMove]:
    """Between two sizes of the reflog."""
    path = reflog_file(worktree)
    if end <= start or not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        start = file.seek(max(start, end - _MAX_REFLOG_BYTES))
        text = file.read(end - start).decode(errors="replace")
    moves = (HeadMove(*found) for found in _REFLOG_LINE.findall(text))
    return [move for move in moves if move.before != move.after or move.branch]


def commits_after(worktree: str, start: int) -> list[str]:
    """The first ones that the reflog has beyond this size."""
    try:
        moves = head_moves(worktree, start, start + _MAX_REFLOG_BYTES)
    except OSError:
        return []
    return [move.after for move in moves if move.is_commit]


def recent_moves(worktree: str) -> list[HeadMove]:
    try:
        return head_moves(worktree, 0, size_of(reflog_file(worktree)))[-_RECENT_MOVES:]
    except OSError:
        return []


def amended_commits(moves: list[HeadMove]) -> tuple[str, ...]:
    return tuple(move.before for move in moves if move.action == "commit (amend)")


def undone_commits(worktree: str, moves: list[HeadMove]) -> tuple[str, ...]:
    """Those that a reset stepped back over, and that no branch has."""
    undone: list[str] = []
    for move in (each for each in moves if each.action == "reset"):
        # A reset to anywhere else may land on the same work, squashed or rebased.
        if git(worktree, "merge-base", "--is-ancestor", move.after, move.before) is None:
            continue
        kept = (move.after, "HEAD", "--branches", "--remotes")
        listed = git(worktree, "rev-list", f"-{_MAX_UNDONE}", move.before, "--not", *kept, "--")
        undone += (listed or "").split()
    return tuple(undone)


def read_commits(data_dir: str, wanted: Sequence[CommitName]) -> Commits:
    found: Commits = dict.fromkeys(wanted)
    for worktree, commit in found:
        with contextlib.suppress(UserError, OSError):  # Choices that cannot be read allow nothing.
            found[worktree, commit] = _read_commit(Policy(worktree, data_dir), commit)
    return found


def _read_commit(policy: Policy, commit: str) -> tuple[str, list[str]] | None:
    """Its message and its files. None if git cannot say, or policy keeps all its files out."""
    options = ("--no-show-signature", "--no-renames", "--name-only", "-z", "--format=%B")
    if (shown := git(policy.checkout.worktree, "show", *options, commit, "--")) is None:
        return None
    message, *names = shown.split("\0")
    names = [name.removeprefix("\n") for name in names if name.strip()][:_MAX_FILES]
    allowed = [clean(name) for name in names if not policy.ignores(name)]
    if names and not allowed:
        return None
    return fit_to_keep(message), allowed


def announced_commits(command: str, output: str) -> list[tuple[str, str]]:
    """The hash and subject that `git commit` prints, for where there is no reflog to read."""
    return _ANNOUNCED.findall(output) if _MAKES_COMMITS.search(command) else []
