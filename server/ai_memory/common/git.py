"""Runs git in a user's checkout without writing to it, not even a lock."""

import os
import subprocess

from ai_memory_hooks.program import NO_CONSOLE

_TIMEOUT_SECONDS = 2
# Git sets these for its hooks and aliases. They tie every later git to that one repository,
# whatever folder it is run in, or put that commit's author on every later one.
_REPOSITORY_VARIABLES = frozenset(
    """
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_ATTR_SOURCE GIT_CEILING_DIRECTORIES GIT_COMMON_DIR
    GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_DIR GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE
    GIT_INTERNAL_SUPER_PREFIX GIT_NAMESPACE GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY GIT_PREFIX
    GIT_QUARANTINE_PATH GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE
    GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_LITERAL_PATHSPECS GIT_NOGLOB_PATHSPECS
    GIT_AUTHOR_DATE GIT_AUTHOR_EMAIL GIT_AUTHOR_NAME
    GIT_COMMITTER_DATE GIT_COMMITTER_EMAIL GIT_COMMITTER_NAME GIT_REFLOG_ACTION
    """.split()
)


def drop_repository_variables() -> None:
    """For a process that outlives whatever started it, and serves other repositories."""
    for name in _REPOSITORY_VARIABLES:
        os.environ.pop(name, None)


def git_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def git_command(folder: str, *arguments: str) -> list[str]:
    return ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]


def git(folder: str, *arguments: str, seconds: float = _TIMEOUT_SECONDS) -> str | None:
    """Git's output, or None if it has none to give: no checkout, no git, or too slow."""
    try:
        done = subprocess.run(
            git_command(folder, *arguments),
            env=git_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            creationflags=NO_CONSOLE,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")
