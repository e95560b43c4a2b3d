"""Finds the git checkout that holds a folder, without running git."""

import os

from ai_memory_hooks import small_files
from ai_memory_hooks.locations import native_path


class Checkout:
    def __init__(self, worktree: str, main: str, *, is_git: bool) -> None:
        self.worktree = worktree
        # What a linked worktree was made from, or a submodule is part of; else the worktree itself.
        self.main = main
        self.is_git = is_git


def find_checkout(folder: str) -> Checkout:
    """Outside git, a folder is its own checkout."""
    worktree = _nearest_worktree(lineage(folder))
    if not worktree:
        return Checkout(folder, folder, is_git=False)
    dot_git = os.path.join(worktree, ".git")
    if os.path.isfile(dot_git) and (main := _main_checkout(dot_git)):
        return Checkout(worktree, main, is_git=True)
    if superproject := _superproject(worktree):
        return Checkout(worktree, find_checkout(superproject).main, is_git=True)
    return Checkout(worktree, worktree, is_git=True)


def is_linked_worktree(worktree: str) -> bool:
    dot_git = os.path.join(worktree, ".git")
    return os.path.isfile(dot_git) and _main_checkout(dot_git) is not None


def lineage(folder: str) -> list[str]:
    """The folder, then each of its parents."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def real_folder(folder: str) -> str:
    return native_path(os.path.realpath(native_path(folder)))


def _nearest_worktree(folders: list[str]) -> str | None:
    for folder in folders:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
    return None


def _superproject(worktree: str) -> str | None:
    """The checkout that lists this one as a submodule. A clone that only lies in one has none."""
    outer = _nearest_worktree(lineage(worktree)[1:])
    if not outer:
        return None
    try:
        listing = small_files.read(os.path.join(outer, ".gitmodules")) or ""
    except (OSError, ValueError):
        return None
    path = os.path.relpath(worktree, outer).replace(os.sep, "/")
    for line in listing.splitlines():
        key, _, value = line.partition("=")
        if key.strip() == "path" and value.strip().strip('"') == path:
            return outer
    return None


def _main_checkout(dot_git: str) -> str | None:
    pointer = (small_files.read(dot_git) or "").removeprefix("gitdir:").strip()
    git_dir = os.path.join(os.path.dirname(dot_git), pointer)
    common = small_files.read(os.path.join(git_dir, "commondir"))
    if common is None:  # A submodule, or a repository whose git folder is kept elsewhere.
        return None
    shared = real_folder(os.path.join(git_dir, common.strip()))
    return os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
