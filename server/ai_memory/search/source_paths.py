"""Pages cite a file from the root of its checkout, but editors and agents give whole paths."""

import os
from collections.abc import Iterable
from pathlib import Path


def as_cited(file: str, checkouts: Iterable[str]) -> str:
    """A relative path, or one outside every checkout, stays as it is."""
    if not os.path.isabs(file) or "\0" in file:
        return file
    path = Path(os.path.normpath(file))
    holders = [checkout for checkout in checkouts if path.is_relative_to(checkout)]
    if not holders:
        return file
    inside = path.relative_to(max(holders, key=len))
    return inside.as_posix() if inside.parts else "/"
