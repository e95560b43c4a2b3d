"""A systemd user unit."""

import os
import re
from pathlib import Path

from ai_memory_hooks.install.service.manager import Service, attempt, must_run
from ai_memory_hooks.install.templates import render
from ai_memory_hooks.locations import APP_NAME, config_home

_UNIT = f"{APP_NAME}.service"
_SYSTEMCTL = ("systemctl", "--user")


class SystemdUnit(Service):
    manager = "systemd"

    @property
    def path(self) -> Path:
        return Path(config_home(), "systemd", "user", _UNIT)

    def definition(self) -> bytes:
        command = self._command()
        if re.search(r"""['"\\$]""", command[0]):
            # systemd refuses these in a program's path, though not in an argument.
            command = ["/bin/sh", "-c", 'exec "$@"', "sh", *command]
        line = " ".join(map(_quoted, command))
        return os.fsencode(render("services/systemd.service", command=line))

    def is_running(self) -> bool:
        return attempt(*_SYSTEMCTL, "is-active", _UNIT).returncode == 0

    def _start(self) -> None:
        must_run(*_SYSTEMCTL, "daemon-reload")
        must_run(*_SYSTEMCTL, "enable", _UNIT)
        must_run(*_SYSTEMCTL, "restart", _UNIT)

    def _stop(self) -> None:
        attempt(*_SYSTEMCTL, "disable", "--now", _UNIT)


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("\n", r"\n")
    return '"' + re.sub(r"[%$]", r"\g<0>\g<0>", escaped) + '"'
