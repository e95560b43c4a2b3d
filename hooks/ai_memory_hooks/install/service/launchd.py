"""A launchd agent."""

import os
import plistlib
import sys
from pathlib import Path

from ai_memory_hooks.install.service.manager import Service, attempt, must_run
from ai_memory_hooks.locations import APP_NAME

_LABEL = f"{APP_NAME}.server"


def plist_file(label: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{label}.plist"


def plist(label: str, command: list[str], **more: object) -> bytes:
    """A job that runs when the user logs in."""
    # launchd's own PATH lacks Homebrew's git and the editors.
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    job = {"Label": label, "ProgramArguments": command, "EnvironmentVariables": environment}
    return plistlib.dumps({**job, "RunAtLoad": True, **more})


class LaunchAgent(Service):
    manager = "launchd"

    @property
    def path(self) -> Path:
        return plist_file(_LABEL)

    def definition(self) -> bytes:
        keep_alive = {"SuccessfulExit": False}
        return plist(_LABEL, self._command(), KeepAlive=keep_alive, ThrottleInterval=5)

    def is_running(self) -> bool:
        return "state = running" in attempt("launchctl", "print", f"{_domain()}/{_LABEL}").stdout

    def _start(self) -> None:
        self._stop()  # launchd refuses a label that is loaded already.
        must_run("launchctl", "bootstrap", _domain(), str(self.path))

    def _stop(self) -> None:
        attempt("launchctl", "bootout", f"{_domain()}/{_LABEL}")


def _domain() -> str:
    return f"gui/{0 if sys.platform == 'win32' else os.getuid()}"
