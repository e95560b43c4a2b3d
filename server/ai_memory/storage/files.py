"""Writes that survive a crash."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ai_memory_hooks.small_files import owner_only, write_through

TEMPORARY_PREFIX = ".ai-memory-tmp."
# Tells the files that this process is writing from those that a killed one left.
_OWN_PREFIX = TEMPORARY_PREFIX + os.urandom(4).hex()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with an owner-only file: whole or not at all, and on disk on return."""
    temporary = path.with_name(_OWN_PREFIX + os.urandom(4).hex())
    write_through(str(temporary), str(path), content, durable=True)
    sync_folder(path.parent)


def is_half_written_by_another(file: Path) -> bool:
    """Whether it is the temporary file of another process, alive or not."""
    return file.name.startswith(TEMPORARY_PREFIX) and not file.name.startswith(_OWN_PREFIX)


def sync_folder(folder: Path) -> None:
    """Make new and renamed entries durable. Windows cannot open a folder to do so."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def append_lines(path: Path, lines: bytes) -> int:
    """Add whole lines or none, and return the file's size. They are on disk on return."""
    with open(path, "a+b", buffering=0, opener=owner_only) as file:
        size = file.tell()
        # A last line that a crash cut short must not swallow the first of these.
        file.seek(max(size - 1, 0))
        left = lines if file.read(1) in (b"", b"\n") else b"\n" + lines
        try:
            while left:
                left = left[file.write(left) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
        if not size:
            sync_folder(path.parent)
        return file.tell()


def lines_in(path: Path, start: int = 0) -> Iterator[bytes]:
    """From a byte on. A file that is missing has none."""
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(start)
        yield from file
