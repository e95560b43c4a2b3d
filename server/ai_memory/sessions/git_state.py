"""The branch, the commit and the uncommitted files of a session's checkout."""

from collections.abc import Collection

from ai_memory.sessions.events import GitState
from ai_memory.user_git import git
from ai_memory_hooks.capture.policy import DROP, Policy
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.capture.spool import new_id

MAX_UNCOMMITTED = 50
# In `--porcelain=v2`, how many fields come before the path, by the kind of line.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def read_git_state(policy: Policy, edited: Collection[str], now: float) -> GitState | None:
    """The files in `edited` are listed first, so the cap never hides one of the session's own."""
    if not policy.checkout.is_git or policy.gate().outcome == DROP:
        return None
    status = git(policy.folder, "status", "--porcelain=v2", "--branch", "--no-renames", "-z")
    if status is None:
        return None
    headers, paths = {}, []
    for line in filter(None, status.split("\0")):
        if line.startswith("# "):
            name, _, value = line[2:].partition(" ")
            headers[name] = value
        elif line[0] in _FIELDS_BEFORE_PATH:
            paths.append(line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1])
    own = [name for name in edited if any(lists(path, name) for path in paths)]
    others = [path for path in paths if path not in own]
    listed = [path for path in others[:MAX_UNCOMMITTED] if not policy.ignores(path)]
    head = headers.get("branch.oid", "")
    return GitState(
        id=new_id(),
        at=now,
        branch=clean(headers.get("branch.head", "")),
        head="" if head == "(initial)" else head,
        uncommitted=(*own, *map(clean, listed)),
        more_uncommitted=len(others[MAX_UNCOMMITTED:]),
    )


def lists(status_path: str, file: str) -> bool:
    """Git names a wholly untracked folder once, with a trailing slash."""
    return file == status_path or (status_path.endswith("/") and file.startswith(status_path))
