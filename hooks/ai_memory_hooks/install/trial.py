"""Run installed hooks the way their agent does, without recording anything."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.install import marks
from ai_memory_hooks.install.connect import installed_parts
from ai_memory_hooks.install.parts import HOOKS

_PATIENCE_SECONDS = 60


def try_hooks(agent: Agent, data_dir: Path) -> list[str | None]:
    """For each installed hook, why it fails, or None."""
    parts = installed_parts(agent, HOOKS, data_dir)
    commands = [command for part in parts for command in part.installed_commands()]
    with ThreadPoolExecutor(max_workers=4) as pool:
        return list(pool.map(lambda command: _try(agent, command), commands))


def _try(agent: Agent, command: marks.Command) -> str | None:
    if "-EncodedCommand" not in command:
        # An encoded command takes no more arguments, so its script reads the variable instead.
        command = (
            f"{command} --self-test" if isinstance(command, str) else [*command, "--self-test"]
        )
    if isinstance(command, str) and command.startswith("& "):
        command = [shutil.which("pwsh") or "powershell.exe", "-NoProfile", "-Command", command]
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            input=json.dumps({"session_id": "self-test", "cwd": os.getcwd()}),
            env=os.environ | {"AI_MEMORY_SELF_TEST": "1"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        return f"{command[0]} cannot be started: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"it did not end within {_PATIENCE_SECONDS} seconds"
    if complaint := done.stderr.strip():
        return complaint.splitlines()[-1]
    if done.returncode:
        return f"it exited with {done.returncode}"
    if done.stdout.strip() != agent.reply.empty:
        return f"it printed {done.stdout[:80]!r}, where {agent.reply.empty!r} was expected"
    return None
