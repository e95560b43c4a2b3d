"""Writes that survive a crash."""

import os
import sys
from pathlib import Path

from ai_memory_hooks.capture.small_files import owner_only

TEMPORARY_PREFIX = ".ai-memory-tmp."


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with an owner-only file: whole or not at all, and on disk on return."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.with_name(TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        with open(temporary, "xb", opener=owner_only) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make new and renamed entries durable. Windows cannot open a folder to do so."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
