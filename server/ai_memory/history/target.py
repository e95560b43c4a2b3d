"""The file that a question is about, and how journals may spell it."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path, PurePath

from ai_memory.projects.project import Project
from ai_memory.sessions.paths import in_full, relative
from ai_memory.sessions.session import Session
from ai_memory_hooks.capture.checkout import is_linked_worktree
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError

_LONGEST_PATH = 4096


@dataclass(frozen=True)
class Target:
    project: Project
    name: str  # From the root of the checkout.
    # That of the checkout's root. None if the checkout is not on this machine.
    policy: Policy | None = None

    @property
    def worktree(self) -> str:
        return self.policy.checkout.worktree if self.policy else ""

    @property
    def is_in_git(self) -> bool:
        return self.policy is not None and self.policy.checkout.is_git

    @property
    def path(self) -> str:
        return in_full(self.name, self.worktree)

    def is_ignored(self, name: str) -> bool:
        return self.policy is not None and self.policy.ignores(name)

    def spellings(self, name: str) -> list[str]:
        """A session may edit files in another worktree than the one that it started in."""
        if not self.policy:
            return [name]
        full = in_full(name, self.worktree)
        from_main = relative(full, self.worktree, self.policy.checkout.main)
        return list(dict.fromkeys([name, from_main, PurePath(full).as_posix()]))

    def edited_in(self, session: Session, spelling: str, name: str) -> str | None:
        """The worktree of a file that a session spelled so. None if that is another file."""
        if in_full(spelling, session.worktree) == in_full(name, self.worktree):
            return self.worktree
        if spelling != name or self._is_submodule():
            return None
        return session.worktree

    def _is_submodule(self) -> bool:
        if not self.policy or self.policy.checkout.main == self.worktree:
            return False
        return not is_linked_worktree(self.worktree)


def checked_name(file: str) -> str:
    if not file.strip() or "\0" in file or len(file) > _LONGEST_PATH:
        raise UserError(f"{file[:80]!r} is not a file's path.", remedy="Name one, like src/app.py.")
    return file


def target_on_disk(project: Project, worktree: str, path: str, data_dir: Path) -> Target:
    if os.path.isdir(path):
        raise UserError(f"{path} is a folder.", remedy="Name a file in it.")
    return Target(project, relative(path, worktree, worktree), Policy(worktree, str(data_dir)))


def target_by_name(project: Project, file: str) -> Target:
    name = posixpath.normpath(file.replace("\\", "/"))
    if name.startswith(("/", "../")):
        raise UserError(
            f"This server does not have the checkout that holds {file[:200]}.",
            remedy="Give the path from the root of the repository.",
        )
    return Target(project, name)
