"""Lists the files in a folder, parts of which may be links to folders elsewhere."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def files_under(
    root: Path,
    *,
    leaving_out: Callable[[Path], bool] = lambda folder: False,
    on_error: Callable[[OSError], object] | None = None,
) -> Iterator[Path]:
    """Links are followed, but not one that leads back to a folder that it is in."""
    for parent, folders, names in os.walk(root, onerror=on_error, followlinks=True):
        here = Path(parent)
        folders[:] = [
            name
            for name in sorted(folders)
            if not leaving_out(here / name) and not is_circular(here / name)
        ]
        for name in sorted(names):
            if os.path.isfile(here / name):  # Not a socket, a pipe or a link to nothing.
                yield here / name


def is_circular(folder: Path) -> bool:
    if not folder.is_symlink():
        return False
    target = folder.resolve()
    return any(parent.resolve().is_relative_to(target) for parent in folder.parents)
