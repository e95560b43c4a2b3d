"""What git knows of a checkout's past. Each answer costs one call, however many pages ask."""

import os
import time
from functools import cached_property

from ai_memory.common.git import git

_COMMITS_SEARCHED = "--max-count=2000"


class Past:
    """Make one for each job: it does not see later commits."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._commit_times: dict[str, float | None] = {}

    def is_ignored(self, path: str) -> bool:
        """Build output comes and goes."""
        return path.startswith(self._ignored)

    def was_there_at(self, path: str, moment: float) -> bool:
        """Of a file that is missing now. Git's times are in whole seconds."""
        return self._removed_at.get(path, -1) >= int(moment)

    def time_of(self, commit: str) -> float | None:
        if commit not in self._commit_times:
            seconds = self._git("log", "-1", "--format=%ct", commit, "--").strip()
            self._commit_times[commit] = float(seconds) if seconds.isdecimal() else None
        return self._commit_times[commit]

    def content(self, path: str, commit: str, moment: float) -> bytes:
        """At the commit if one is named, else as last committed before the moment."""
        commit = commit or next((name for at, name in self._commits if at <= moment), "")
        return self._git("cat-file", "blob", f"{commit}:{path}").encode() if commit else b""

    @cached_property
    def renames(self) -> dict[str, str]:
        """From each old name to the next one."""
        options = ("-M", "--diff-filter=R", "--name-status", "-z")
        committed = self._git("log", _COMMITS_SEARCHED, "--reverse", "--format=", *options)
        fields = (committed + self._git("diff", "--cached", *options)).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    @cached_property
    def _commits(self) -> list[tuple[int, str]]:
        listed = self._git("log", _COMMITS_SEARCHED, "--first-parent", "--format=%ct %H")
        return [(int(at), name) for at, name in map(str.split, listed.splitlines())]

    @cached_property
    def _ignored(self) -> tuple[str, ...]:
        listed = self._git("ls-files", "-zoi", "--exclude-standard", "--directory")
        return tuple(filter(None, listed.split("\0")))

    @cached_property
    def _removed_at(self) -> dict[str, float]:
        options = ("--no-renames", "--diff-filter=D", "--name-only", "-z")
        uncommitted = self._git("diff", "--cached", *options) + self._git("ls-files", "-zd")
        removed = dict.fromkeys(uncommitted.split("\0"), time.time())
        log = self._git("log", _COMMITS_SEARCHED, "--format=%x01%ct", *options)
        for entry in log.split("\x01")[1:]:
            seconds, *paths = entry.split("\0")
            for path in paths:
                removed.setdefault(path.lstrip("\n"), float(seconds))
        return removed

    def _git(self, *arguments: str) -> str:
        if not os.path.exists(os.path.join(self.root, ".git")):
            return ""
        return git(self.root, "-c", "log.showSignature=false", *arguments) or ""
