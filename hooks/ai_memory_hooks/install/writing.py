"""Replace a file that belongs to the user."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

_TRIES = 40


def replace_file(path: Path, content: bytes, *, executable: bool = False) -> None:
    """Write whole or not at all, through any symlink, keeping owner and permissions.

    A new file is for its owner alone, since agents later put keys into their settings.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=".ai-memory-tmp.", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            shutil.copymode(target, name)
            if sys.platform != "win32" and os.geteuid() == 0:
                os.chown(name, target.stat().st_uid, target.stat().st_gid)
        elif executable:
            os.chmod(name, 0o700)
        _replace_when_free(name, target)
    finally:
        Path(name).unlink(missing_ok=True)


def _replace_when_free(source: str, target: Path) -> None:
    """Windows refuses while anyone has the file open, as agents and virus scanners often do."""
    for _ in range(_TRIES if sys.platform == "win32" else 0):
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.05)
    return os.replace(source, target)
