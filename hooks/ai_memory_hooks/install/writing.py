"""Replace a file that belongs to the user."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from ai_memory_hooks.small_files import replace_when_free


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
        replace_when_free(name, str(target))
    finally:
        Path(name).unlink(missing_ok=True)
