"""Which commits were made in a worktree, and when. Git keeps this for 90 days."""

import os
import re
from dataclasses import dataclass

from ai_memory_hooks.capture.progress import reflog_file

_MAX_BYTES = 1024 * 1024
_LINE = re.compile(r"(?m)^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*> (\d+) [+-]\d+\t?(.*)")


@dataclass(frozen=True)
class Move:
    before: str
    after: str
    at: int
    is_commit: bool  # Made from the files in the worktree, unlike a pull or a rebase.


def moves_in(worktree: str) -> list[Move]:
    """Oldest first."""
    try:
        with open(reflog_file(worktree), "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _MAX_BYTES, 0))
            text = file.read().decode(errors="replace")
    except OSError:
        return []
    return [
        Move(before, after, int(at), action.startswith("commit"))
        for before, after, at, action in _LINE.findall(text)
    ]
