"""Finds the git checkout that holds a folder, without running git."""

import os

from ai_memory_hooks import small_files
from ai_memory_hooks.locations import native_path


class Checkout:
    def __init__(self, worktree: str, main: str, *, is_git: bool) -> None:
        self.worktree = worktree
        # The checkout that a linked worktree was made from; else the worktree itself.
        self.main = main
        self.is_git = is_git


def find_checkout(folder: str) -> Checkout:
    """Outside git, a folder is its own checkout."""
    for candidate in lineage(folder):
        dot_git = os.path.join(candidate, ".git")
        if os.path.isdir(dot_git):
            return Checkout(candidate, candidate, is_git=True)
        if os.path.isfile(dot_git):
            return Checkout(candidate, _main_checkout(dot_git) or candidate, is_git=True)
    return Checkout(folder, folder, is_git=False)


def lineage(folder: str) -> list[str]:
    """The folder, then each of its parents."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def real_folder(folder: str) -> str:
    return native_path(os.path.realpath(native_path(folder)))


def _main_checkout(dot_git: str) -> str | None:
    pointer = (small_files.read(dot_git) or "").removeprefix("gitdir:").strip()
    git_dir = os.path.join(os.path.dirname(dot_git), pointer)
    common = small_files.read(os.path.join(git_dir, "commondir"))
    if common is None:  # A submodule, which is a repository of its own.
        return None
    shared = real_folder(os.path.join(git_dir, common.strip()))
    return os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
