"""Runs git in a user's checkout without writing to it, not even a lock."""

import subprocess

from ai_memory_hooks.program import NO_CONSOLE

_TIMEOUT_SECONDS = 2


def git_command(folder: str, *arguments: str) -> list[str]:
    return ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]


def git(folder: str, *arguments: str) -> str | None:
    """Git's output, or None if it has none to give: no checkout, no git, or too slow."""
    try:
        done = subprocess.run(
            git_command(folder, *arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            creationflags=NO_CONSOLE,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")
