"""A name for a folder that stays when it is moved, and that no later folder has."""

import os
import sys

# From Linux's stat.h and fcntl.h. `struct statx` is the same on every architecture.
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_SIZE = 256
_BTIME_OFFSET = 80


def folder_id(folder: str) -> str:
    """Empty if the folder is gone, or its disk does not say when it was made.

    An inode alone will not do: a new folder often gets that of one just deleted.
    """
    try:
        inode = os.stat(folder).st_ino
    except OSError:
        return ""
    born = birth_ns(folder)
    return f"{inode}:{born}" if born else ""


def birth_ns(path: str) -> int | None:
    """When it was made, in nanoseconds. None if that cannot be told."""
    if sys.platform == "linux":
        return _linux_birth_ns(path)
    try:
        status = os.stat(path)
    except OSError:
        return None
    if sys.platform == "win32":
        # Before Python 3.12, `ctime` is the time of creation there.
        return int(getattr(status, "st_birthtime_ns", status.st_ctime_ns))
    return round(getattr(status, "st_birthtime", 0) * 1e6) * 1000 or None


def _linux_birth_ns(path: str) -> int | None:
    """`os.stat` leaves it out on Linux."""
    try:
        import ctypes
        import struct

        statx = ctypes.CDLL(None).statx
    except (ImportError, OSError, AttributeError):
        return None
    answer = ctypes.create_string_buffer(_STATX_SIZE)
    if statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer) != 0:
        return None
    (fields_given,) = struct.unpack_from("I", answer)
    if not fields_given & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) or None
