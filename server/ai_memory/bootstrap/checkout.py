"""The files and the history of a checkout, as far as capture policy lets them be read."""

import os
import subprocess
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from ai_memory.common.git import git_command, git_environment
from ai_memory.wiki.page import decode
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.redaction import redact
from ai_memory_hooks.program import NO_CONSOLE

MAX_FILE_KIB = 256
_MAX_LOOSE_FILES = 50_000
_FOREIGN = set("node_modules vendor third_party venv site-packages __pycache__ target dist".split())


class CheckoutReader:
    def __init__(self, policy: Policy) -> None:
        self.root = Path(policy.checkout.worktree)
        self.name = Path(policy.checkout.main).name
        self.is_git = policy.checkout.is_git
        self.ignores = cache(lambda path: policy.ignores(str(self.root / path)))
        # A rules file is often a link to another, and is asked for once for each of its readers.
        self.rules_text = cache(lambda path: self.text(path, through_link=True).strip())
        self.warnings: list[str] = []

    @cached_property
    def files(self) -> list[str]:
        """Relative, with forward slashes. Policy is asked only about those that are used."""
        listing = ("ls-files", "--cached", "--others", "--exclude-standard", "-z")
        found = self.git(*listing) if self.is_git else islice(self._walk(), _MAX_LOOSE_FILES)
        return sorted(
            {path for path in found if path and _FOREIGN.isdisjoint(path.split("/")[:-1])}
        )

    def text(self, path: str, *, through_link: bool = False) -> str:
        """Redacted. Empty for a file that is missing, kept out, or outside the checkout."""
        file = self.root / path
        if not os.path.isfile(file) or (file.is_symlink() and not through_link):
            return ""
        if not (target := file.resolve()).is_relative_to(self.root):
            return ""
        if self.ignores(path) or self.ignores(target.relative_to(self.root).as_posix()):
            return ""
        return self.read(file, path)

    def read(self, file: Path, name: str) -> str:
        try:
            if file.stat().st_size <= MAX_FILE_KIB * 1024:
                return redact(decode(file.read_bytes()))
            cause = f"it is over {MAX_FILE_KIB} KiB"
        except OSError as error:
            cause = str(error.strerror)
        if (warning := f"{name} was left out: {cause}.") not in self.warnings:
            self.warnings.append(warning)
        return ""

    def git(self, *arguments: str) -> Iterator[str]:
        """Git's output as it comes, split at each NUL. A history can be larger than memory."""
        with subprocess.Popen(
            git_command(str(self.root), *arguments),
            env=git_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=NO_CONSOLE,
        ) as process:
            assert process.stdout
            pending = b""
            while piece := process.stdout.read(65536):
                *fields, pending = (pending + piece).split(b"\0")
                yield from (each.decode(errors="replace") for each in fields)
        if process.returncode:
            self.warnings.append(f"`git {arguments[0]}` failed in {self.root}.")

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [
                name
                for name in sorted(folders)
                if name not in _FOREIGN and (name[0] != "." or name in (".github", ".cursor"))
            ]
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in names)
