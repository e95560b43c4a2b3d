"""What a user can choose about a connection."""

import os
import sys
from dataclasses import dataclass, field
from enum import StrEnum

from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import DEFAULT_ADDRESS

SERVER_NAME = "ai-memory"
DEFAULT_SERVER_URL = f"http://{DEFAULT_ADDRESS}"


class Form(StrEnum):
    """The values of AI_MEMORY_HOOK_PLATFORM."""

    POSIX_NATIVE = "posix-native"
    WINDOWS_NATIVE = "windows-native"
    POSIX = "posix"
    WINDOWS = "windows"
    WINDOWS_BASH = "windows-bash"

    @property
    def is_script(self) -> bool:
        return not self.endswith("-native")

    @property
    def is_windows(self) -> bool:
        return self.startswith("windows")


def named_form() -> Form | None:
    name = os.environ.get("AI_MEMORY_HOOK_PLATFORM", "").strip().lower()
    if not name:
        return None
    try:
        return Form("posix" if name == "unix" else name)
    except ValueError:
        raise UserError(
            f"AI_MEMORY_HOOK_PLATFORM is {name!r}, which is not a hook form.",
            remedy=f"Unset it, or use one of: {', '.join(Form)}.",
        ) from None


def default_form() -> Form:
    return named_form() or (Form.WINDOWS_NATIVE if sys.platform == "win32" else Form.POSIX_NATIVE)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """These are remembered, so that a later `setup` or `doctor --fix` keeps them."""

    form: Form = field(default_factory=default_form)
    server_url: str | None = None
    capture_prompts: bool = True
    server_name: str = SERVER_NAME
    flavor: str | None = None
