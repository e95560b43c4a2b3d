"""Keep the server running without the app, under the platform's own service manager."""

import sys
from pathlib import Path

from ai_memory_hooks.install.service.launchd import LaunchAgent
from ai_memory_hooks.install.service.manager import Service
from ai_memory_hooks.install.service.systemd import SystemdUnit
from ai_memory_hooks.install.service.windows import ScheduledTask, WinSw

__all__ = ["MANAGERS", "Service", "service_for"]

MANAGERS: dict[str, type[Service]] = {
    kind.manager: kind for kind in (SystemdUnit, LaunchAgent, ScheduledTask, WinSw)
}


def service_for(data_dir: Path, manager: str | None = None) -> Service:
    """With no `manager`, this platform's usual one."""
    if manager:
        return MANAGERS[manager](data_dir)
    if sys.platform == "win32":
        return WinSw(data_dir) if WinSw(data_dir).path.exists() else ScheduledTask(data_dir)
    return LaunchAgent(data_dir) if sys.platform == "darwin" else SystemdUnit(data_dir)
