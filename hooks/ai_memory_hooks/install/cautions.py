"""What a user should know about the hooks that they are installing."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ai_memory_hooks.install.launcher import Launcher


def about_hooks(path: Path, launcher: Launcher) -> Iterator[str]:
    form = launcher.choices.form
    if form.is_script:
        yield (
            f"The `{form}` form sends each event that your capture choices allow whole to the "
            "server, which redacts it. Events are lost while the server is down."
        )
    elif re.search(r"[/\\](archive-v\d+|\.cache[/\\]pipx|pipx[/\\]\.?cache)[/\\]", sys.executable):
        yield (
            "These hooks run from the cache of `uvx` or `pipx run`, and stop when that is cleared. "
            "Install ai-memory for good, then run `ai-memory setup` again."
        )
    if mixing := wsl_mixing(path, for_windows=form.is_windows):
        yield mixing


def wsl_mixing(path: Path, *, for_windows: bool) -> str | None:
    """An agent can run only the hooks of its own side, and each side has its own memory."""
    if sys.platform == "win32":
        if re.match(r"(?i)\\\\wsl(\$|\.localhost)\\", str(path)):
            return (
                f"{path} is inside WSL, but these hooks start a Windows program. "
                "For an agent that runs in WSL, install ai-memory there."
            )
    elif os.environ.get("WSL_DISTRO_NAME") and (
        for_windows or re.match(r"/mnt/[a-z]/", str(path.resolve()))
    ):
        return (
            f"This is WSL, but {path} looks meant for Windows, which cannot follow WSL's paths. "
            "For an agent that runs on Windows, install ai-memory there."
        )
    return None
