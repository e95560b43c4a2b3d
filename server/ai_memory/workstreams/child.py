"""Runs an agent as if the shell had: on the same terminal, with the same signals and exit."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from ai_memory_hooks.errors import UserError

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGTSTP", "SIGBREAK")
_RELAYED = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")


class Child:
    """From here on signals are the agent's. The runner outlives them to close the session."""

    def __init__(self, command: Sequence[str], cwd: str, env: Mapping[str, str]) -> None:
        try:
            # Python's own descriptors are never inherited; those from the shell should be.
            self._process = subprocess.Popen(command, cwd=cwd, env=env, close_fds=False)
        except OSError as error:
            raise UserError(
                f"{command[0]} could not be started: {error.strerror}.",
                remedy="Check that it runs by itself.",
            ) from error
        self.pid = self._process.pid
        for number in signal.Signals:
            if number.name in _RELAYED:
                signal.signal(number, self._relay)

    def wait(self) -> int:
        """The exit code, or minus the signal that ended it."""
        if sys.platform != "win32":
            while os.WIFSTOPPED(status := os.waitpid(self.pid, os.WUNTRACED)[1]):
                # The agent is suspended, and the shell is waiting for us to follow.
                if os.WSTOPSIG(status) in (signal.SIGTSTP, signal.SIGSTOP) and _is_in_foreground():
                    signal.signal(signal.SIGTSTP, signal.SIG_DFL)
                    os.kill(os.getpid(), signal.SIGTSTP)
                    signal.signal(signal.SIGTSTP, self._relay)
            self._process.returncode = os.waitstatus_to_exitcode(status)
        code = self._process.wait()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return code

    def _relay(self, number: int, _frame: object) -> None:
        # The terminal has already sent it to the agent, and Ctrl-C twice would mean quit.
        has_it = signal.Signals(number).name in _FROM_KEYBOARD and _is_in_foreground()
        if not has_it and self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.kill(self.pid, number)


def exit_like(code: int) -> NoReturn:
    if sys.platform != "win32" and code < 0:
        if -code in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        code = 128 - code
    sys.exit(code)


def _is_in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
