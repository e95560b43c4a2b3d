"""A launchd agent."""

import os
import plistlib
import sys
from pathlib import Path

from ai_memory_hooks.install.service.manager import Service, attempt, must_run
from ai_memory_hooks.locations import APP_NAME

_LABEL = f"{APP_NAME}.server"


class LaunchAgent(Service):
    manager = "launchd"

    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": _LABEL,
                "ProgramArguments": self._command(),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 5,
                # launchd's own PATH lacks Homebrew's git.
                "EnvironmentVariables": {"PATH": os.environ.get("PATH", os.defpath)},
            }
        )

    def is_running(self) -> bool:
        return "state = running" in attempt("launchctl", "print", f"{_domain()}/{_LABEL}").stdout

    def _start(self) -> None:
        self._stop()  # launchd refuses a label that is loaded already.
        must_run("launchctl", "bootstrap", _domain(), str(self.path))

    def _stop(self) -> None:
        attempt("launchctl", "bootout", f"{_domain()}/{_LABEL}")


def _domain() -> str:
    return f"gui/{0 if sys.platform == 'win32' else os.getuid()}"
