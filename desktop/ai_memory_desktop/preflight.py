"""Says why the app cannot start, where Qt would abort the process with a misleading message."""

import ctypes
import os
import shutil
import sys

from ai_memory_hooks.errors import UserError

_INSTALLERS = ("apt install", "dnf install", "pacman -S")
# What Qt's wheel leaves to the system, with the package for each of the installers above.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": (
        "libxcb-render-util0",
        "xcb-util-renderutil",
        "xcb-util-renderutil",
    ),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
}


def check_desktop() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise UserError(
            "There is no display.",
            remedy="Run `ai-memory app` from a desktop session, or use the command line alone.",
        )
    needed = _ALWAYS | (_FOR_X11 if platform == "xcb" else {})
    if missing := [library for library in needed if not _loads(library)]:
        found = (at for at, command in enumerate(_INSTALLERS) if shutil.which(command.split()[0]))
        column = next(found, 0)
        packages = " ".join(dict.fromkeys(needed[library][column] for library in missing))
        raise UserError(
            f"The app needs {', '.join(missing)}.",
            remedy=f"Run `sudo {_INSTALLERS[column]} {packages}`, then `ai-memory app`.",
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
