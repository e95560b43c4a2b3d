"""How a journal spells a path: from the session's worktree if it is inside, else in full."""

import os
from collections.abc import Collection, Container, Iterable
from pathlib import PurePath

from ai_memory_hooks.capture.checkout import find_checkout, real_folder
from ai_memory_hooks.locations import is_within

OWN_CHECKOUT = ""


def relative(path: str, cwd: str, worktree: str) -> str:
    full = os.path.normpath(os.path.join(cwd, path))
    for spelling in (full, os.path.realpath(full)):
        if is_within(spelling, worktree):
            return PurePath(os.path.relpath(spelling, worktree)).as_posix()
    return PurePath(full).as_posix()


def in_full(path: str, worktree: str) -> str:
    return os.path.normpath(os.path.join(worktree, path))


def spelled_checkout(checkout: str, worktree: str) -> str:
    spelling = relative(checkout, worktree, worktree)
    return OWN_CHECKOUT if spelling == "." else spelling


def other_checkouts(paths: Iterable[str], worktree: str) -> tuple[str, ...]:
    """The git checkouts on this machine, other than the session's own, that hold these paths."""
    # A home that is kept in git holds every agent's own notes, which are not the work.
    not_work = (worktree, real_folder(os.path.expanduser("~")))
    folders = {os.path.dirname(os.path.join(worktree, path)) for path in paths}
    found = (find_checkout(os.path.normpath(folder)) for folder in sorted(folders))
    roots = (each.worktree for each in found if each.is_git and each.worktree not in not_work)
    return tuple(dict.fromkeys(spelled_checkout(root, worktree) for root in roots))


def checkout_of(path: str, others: Collection[str]) -> str | None:
    """The nearest checkout that holds a path. None for one in no checkout, such as in `/tmp`."""
    if others:
        holders = [checkout for checkout in others if f"{path}/".startswith(f"{checkout}/")]
        if holders:
            return max(holders, key=len)
    return None if os.path.isabs(path) else OWN_CHECKOUT


def name_in(checkout: str, path: str) -> str:
    """A path as its own checkout knows it."""
    return f"{path}/".removeprefix(f"{checkout}/")[:-1] if checkout else path


def path_to(checkout: str, name: str) -> str:
    return f"{checkout}/{name}" if checkout else name


def lists(status_path: str, file: str) -> bool:
    """Git names a wholly untracked folder once, with a trailing slash."""
    return file == status_path or (status_path.endswith("/") and file.startswith(status_path))


def is_listed(file: str, status_paths: Container[str]) -> bool:
    """Like `lists`, among many paths at once."""
    folder = file
    while folder := folder.rpartition("/")[0]:
        if f"{folder}/" in status_paths:
            return True
    return file in status_paths
