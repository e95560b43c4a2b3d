"""Finds the branch that has a file as a page saw it, when the one checked out does not."""

import contextlib
from functools import lru_cache
from pathlib import Path

from ai_memory.common.git import git
from ai_memory.storage.live_settings import stamp_of
from ai_memory.upkeep.staleness import sample

_MOST_BRANCHES = 10
_HEADS = "refs/heads/"


def current_branch(root: str) -> str:
    """Empty if there is none. Runs no git."""
    with contextlib.suppress(OSError):
        head = Path(root, ".git", "HEAD").read_text("utf-8", "replace")
        return head.partition(_HEADS)[2].strip()
    return ""


def other_branches(root: str) -> list[str]:
    """Runs no git."""
    heads = Path(root, ".git", _HEADS)
    names = {file.relative_to(heads).as_posix() for file in heads.rglob("*") if file.is_file()}
    with contextlib.suppress(OSError):
        packed = Path(root, ".git", "packed-refs").read_text("utf-8", "replace")
        names.update(line.partition(f" {_HEADS}")[2] for line in packed.splitlines())
    return sorted(names - {"", current_branch(root)})


def branch_with(root: str, file: str, then: bytes, *, is_gone: bool) -> str:
    """Empty if no branch has it, or if this branch had it too, and has moved on since."""
    # A switch, a commit, a merge or a fetch changes one of these.
    moving = ("HEAD", "logs/HEAD", "FETCH_HEAD", "packed-refs", _HEADS)
    stamps = tuple(stamp_of(Path(root, ".git", name)) for name in moving)
    return _branch_with(root, (stamps, *other_branches(root)), file, then, is_gone)


@lru_cache(maxsize=2048)
def _branch_with(root: str, state: object, file: str, then: bytes, is_gone: bool) -> str:
    def ask(*arguments: str) -> str:
        options = ("--literal-pathspecs", "-c", "log.showSignature=false")
        return (git(root, *options, *arguments) or "").strip()

    def is_as_seen(commit: str) -> bool:
        return sample.is_left_in(ask("cat-file", "blob", f"{commit}:{file}").encode(), then)

    if not Path(root, ".git").exists():
        return ""
    newest_first = ("--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--no-merged=HEAD")
    branches = [
        branch
        for refs in (_HEADS, "refs/remotes/")
        for branch in ask("for-each-ref", *newest_first, "--format=%(refname:short)", refs).split()
    ]
    if not branches or (is_gone and ask("log", "-1", "--format=%H", "HEAD", "--", file)):
        return ""
    for branch in branches:
        if not (blob := ask("rev-parse", "--quiet", "--verify", f"{branch}:{file}")):
            continue
        if is_gone:
            return branch
        if is_as_seen(branch) and not is_as_seen(ask("merge-base", "HEAD", branch) or branch):
            # After a squash merge, the branch looks unmerged though its file was here.
            was_here = ask("log", "-1", "--format=%H", f"--find-object={blob}", "HEAD", "--", file)
            return "" if was_here else branch
    return ""
