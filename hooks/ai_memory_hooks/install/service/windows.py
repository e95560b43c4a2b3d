"""A scheduled task, which needs no administrator, and a WinSW service, which does."""

import getpass
import html
import os
import subprocess
from pathlib import Path

from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install.service.manager import Service, attempt, must_run
from ai_memory_hooks.install.templates import render
from ai_memory_hooks.locations import APP_NAME


class ScheduledTask(Service):
    manager = "task"

    @property
    def path(self) -> Path:
        return self.data_dir / "service" / "task.xml"

    def definition(self) -> bytes:
        user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        # python.exe would keep a console open for as long as the server runs.
        command = self._command(windowless=True)
        return _xml("task.xml", command, data=str(self.data_dir), user=user).encode("utf-16")

    def is_running(self) -> bool:
        # schtasks reports in the user's language; this does not.
        query = f"(Get-ScheduledTask -TaskName {APP_NAME}).State"
        return attempt("powershell", "-NoProfile", "-Command", query).stdout.strip() == "Running"

    def _start(self) -> None:
        attempt("schtasks", "/End", "/TN", APP_NAME)
        must_run("schtasks", "/Create", "/F", "/TN", APP_NAME, "/XML", str(self.path))
        must_run("schtasks", "/Run", "/TN", APP_NAME)

    def _stop(self) -> None:
        attempt("schtasks", "/End", "/TN", APP_NAME)
        attempt("schtasks", "/Delete", "/F", "/TN", APP_NAME)


class WinSw(Service):
    manager = "winsw"

    @property
    def path(self) -> Path:
        return self.data_dir / "service" / f"{APP_NAME}.xml"

    @property
    def _wrapper(self) -> str:
        """WinSW reads the configuration that has its own name."""
        return str(self.path.with_suffix(".exe"))

    def definition(self) -> bytes:
        # A service gets neither the user's profile nor their PATH, which is where git is.
        search_path = os.environ.get("PATH", "")
        return _xml(
            "winsw.xml", self._command(), data=str(self.data_dir), path=search_path
        ).encode()

    def is_running(self) -> bool:
        return attempt(self._wrapper, "status").stdout.strip() in ("Started", "Active (running)")

    def _start(self) -> None:
        if not os.path.exists(self._wrapper):
            raise UserError(
                f"There is no WinSW at {self._wrapper}.",
                remedy="Save it under that name, then run this again as an administrator.",
            )
        self._stop()
        must_run(self._wrapper, "install")
        must_run(self._wrapper, "start")

    def _stop(self) -> None:
        attempt(self._wrapper, "stop")
        attempt(self._wrapper, "uninstall")


def _xml(name: str, command: list[str], **values: str) -> str:
    values |= {"program": command[0], "arguments": subprocess.list2cmdline(command[1:])}
    return render(f"services/{name}", **{key: html.escape(text) for key, text in values.items()})
