"""What only Windows needs."""

import sys


def name_taskbar_entry(name: str) -> None:
    """Without an id of its own, the window would get Python's icon and group."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(name)
