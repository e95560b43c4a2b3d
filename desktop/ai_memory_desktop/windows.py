"""What only Windows needs."""

import subprocess
import sys

# For a child of the app, which has no console of its own to share.
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def name_taskbar_entry(name: str) -> None:
    """Without an id of its own, the window would get Python's icon and group."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(name)
