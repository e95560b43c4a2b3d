"""What a repository's own files say about it, read without running git."""

import os

from ai_memory_hooks import small_files


def git_dir(checkout: str) -> str:
    """Where git keeps a checkout's index and log. A bare repository is its own."""
    dot_git = os.path.join(checkout, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    pointer = (small_files.read(dot_git) or "").removeprefix("gitdir:").strip()
    return os.path.join(checkout, pointer)


def birthmark(main: str) -> str:
    """Stays the same when a repository is moved, and differs for a new clone. Empty outside git."""
    try:
        folder = git_dir(main)
        objects = os.stat(os.path.join(folder, "objects"))
    except (OSError, ValueError):
        return ""
    try:
        # Git writes this file once, and a move to another disk keeps its time.
        made_at = os.stat(os.path.join(folder, "description")).st_mtime_ns
    except OSError:
        return f"inode-{objects.st_dev}-{objects.st_ino}"
    is_rounded = made_at % 1_000_000_000 == 0
    return f"{made_at}-{objects.st_ino}" if is_rounded else str(made_at)
