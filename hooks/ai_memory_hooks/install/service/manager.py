"""What every service manager has in common."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install.launcher import bundled_cli, python
from ai_memory_hooks.install.writing import replace_file
from ai_memory_hooks.program import is_bundled, server_command

_PATIENCE_SECONDS = 60


class Service(ABC):
    manager: ClassVar[str]

    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir

    @property
    @abstractmethod
    def path(self) -> Path:
        """Where the definition is kept."""

    @abstractmethod
    def definition(self) -> bytes: ...

    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def _start(self) -> None:
        """Register the definition, and run it now."""

    @abstractmethod
    def _stop(self) -> None:
        """Undo `_start`, as far as it got."""

    def is_installed(self) -> bool:
        return self.path.exists()

    def install(self, *, start: bool = True) -> None:
        was_installed = self.is_installed()
        replace_file(self.path, self.definition())
        try:
            if start:
                self._start()
        except UserError:
            if not was_installed:
                self.uninstall()
            raise

    def uninstall(self) -> None:
        if self.is_installed():
            self._stop()
            self.path.unlink()

    def _command(self, *, windowless: bool = False) -> list[str]:
        """The server itself: a manager that sees a wrapper exit takes the server down with it."""
        program = (bundled_cli if is_bundled() else python)(windowless=windowless)
        return [program, *server_command(str(self.data_dir))[1:]]


def must_run(*command: str) -> None:
    done = attempt(*command)
    if done.returncode:
        reason = (done.stderr or done.stdout).strip().partition("\n")[0]
        raise UserError(
            f"`{' '.join(command)}` failed: {reason}",
            remedy="Without a service, agents start the server when they need it.",
        )


def attempt(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
