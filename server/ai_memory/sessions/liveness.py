"""What can be learnt from an agent's process."""

import psutil

from ai_memory_hooks.capture.process import inspect

Process = tuple[int, str]


def is_running(process: Process, seen_at: float) -> bool:
    pid, birth = process
    if birth:
        return inspect(pid)[2] == birth
    try:
        found = psutil.Process(pid)
        # One that started after we last heard from the agent has only inherited its pid.
        return found.create_time() <= seen_at and found.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def is_headless(process: Process | None, headless_arguments: tuple[str, ...]) -> bool:
    try:
        arguments = psutil.Process(process[0]).cmdline() if process else []
    except psutil.Error:
        return False
    return any(argument in headless_arguments for argument in arguments)
