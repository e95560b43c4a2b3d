"""Keeps glibc from holding on to what indexing freed, which would double an idle server's size."""

import ctypes
import sys

_M_MMAP_THRESHOLD = -3


def map_large_blocks() -> None:
    """Each commit starts a thread, and each thread's arena would keep that commit's buffers."""
    _call("mallopt", _M_MMAP_THRESHOLD, 512 * 1024)


def return_freed_memory() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
