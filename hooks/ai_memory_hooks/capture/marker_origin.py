"""Tells a marker that the user wrote from one that came with a clone, a pull or an archive.

Git's own files settle it, except in a clone where the user has since committed or touched the
marker. There git is asked once, and its answer is kept until the marker changes.
"""

import os
from binascii import crc32

from ai_memory_hooks import locations, small_files
from ai_memory_hooks.capture.checkout import Checkout
from ai_memory_hooks.capture.git_files import git_dir

_ANSWERS = "marker-origins"
_OWN, _BROUGHT = "own", "brought"
_GIT_SECONDS = 5
_CHECKOUT_SECONDS = 2
_COMPRESSED_INDEX = b"DIRC\0\0\0\4"


def was_made_here(checkout: Checkout, name: str, data_dir: str) -> bool:
    """`name` is the marker's path inside the checkout. What cannot be told is not the user's."""
    try:
        if _was_unpacked(os.path.join(checkout.worktree, name)):
            return False
        return not checkout.is_git or _is_not_from_git(
            checkout, name.replace(os.sep, "/"), data_dir
        )
    except (OSError, ValueError):
        return False


def _was_unpacked(path: str) -> bool:
    """An archive of a repository dates all of its files to one whole second."""
    written = os.lstat(path).st_mtime_ns
    if written % 1_000_000_000:
        return False
    with os.scandir(os.path.dirname(path)) as entries:
        times = [entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries]
    return times.count(written) > 1


def _is_not_from_git(checkout: Checkout, name: str, data_dir: str) -> bool:
    own, shared = git_dir(checkout.worktree), git_dir(checkout.main)
    written = os.lstat(os.path.join(checkout.worktree, name))
    is_tracked = _is_tracked(own, name)
    if is_tracked is False:
        return True
    logs = [os.path.join(folder, "logs", "HEAD") for folder in dict.fromkeys([own, shared])]
    entries = [line for log in logs for line in _read(log).splitlines()]
    if entries and not _has_fetched(own, shared, entries):
        return True
    commits = [entry.split()[1] for entry in entries if b"\tcommit" in entry]
    if is_tracked and not commits:
        last_moved = max((os.path.getmtime(log) for log in logs if os.path.exists(log)), default=0)
        if written.st_mtime < last_moved + _CHECKOUT_SECONDS:
            return False

    key = crc32(f"{checkout.worktree}/{name}".encode(errors="replace"))
    kept = locations.run_file(data_dir, _ANSWERS, f"{key:08x}")
    stamp, _, answer = (small_files.read(kept) or "").partition(" ")
    if stamp != str(written.st_ctime_ns):
        cloned = [entry.split()[1] for entry in entries if b"\tclone:" in entry]
        answer = _OWN if _git_says_own(checkout.worktree, name, commits, cloned) else _BROUGHT
        small_files.write(kept, f"{written.st_ctime_ns} {answer}")
    return answer == _OWN


def _is_tracked(folder: str, name: str) -> bool | None:
    """None if the index is of a kind that a search for the name cannot read."""
    index = _read(os.path.join(folder, "index"))
    is_split = any(entry.startswith("sharedindex.") for entry in os.listdir(folder))
    if is_split or index.startswith(_COMPRESSED_INDEX):
        return None
    # A disk that ignores letter case shows a marker under any spelling.
    index, path = index.lower(), os.fsencode(name).lower()
    if path.rpartition(b"/")[2] not in index:
        return False
    # In an entry, the path follows its length.
    return True if bytes([len(path) % 256]).lower() + path + b"\0" in index else None


def _has_fetched(own: str, shared: str, entries: list[bytes]) -> bool:
    """Whether any commit here can have come from elsewhere."""
    began_here = any(b"\tcommit (initial)" in entry for entry in entries)
    has_remote = b'[remote "' in _read(os.path.join(shared, "config"))
    has_fetched = any(os.path.exists(os.path.join(each, "FETCH_HEAD")) for each in (own, shared))
    was_cloned = any(b"\tclone:" in entry for entry in entries)
    return has_remote or has_fetched or was_cloned or not began_here


def _git_says_own(worktree: str, name: str, commits: list[bytes], cloned: list[bytes]) -> bool:
    """It is the user's if a commit that was made here added it, or if no commit holds it yet."""
    import subprocess

    from ai_memory_hooks.program import NO_CONSOLE

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        return subprocess.run(
            ["git", "-C", worktree, *arguments, "--", f":(literal,icase){name}"],
            input=stdin,
            env={key: value for key, value in os.environ.items() if not key.startswith("GIT_")},
            capture_output=True,
            check=True,
            timeout=_GIT_SECONDS,
            creationflags=NO_CONSOLE,
        ).stdout

    added = ("log", "--no-walk", "--ignore-missing", "--stdin", "--diff-filter=A", "--format=%H")
    last_change = ("log", "-1", "--ignore-missing", "--stdin", "--format=%H")
    try:
        if commits and git(*added, stdin=b"\n".join(commits) + b"\n"):
            # An amend, a squash or an orphan branch adds again what the clone brought.
            return not (cloned and git(*last_change, stdin=cloned[0] + b"\n"))
        return not git("log", "-1", "--format=%H")
    except (OSError, subprocess.SubprocessError):
        return False


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
