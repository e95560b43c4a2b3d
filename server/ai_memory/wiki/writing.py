"""What a user or an agent asks to write, and the checks made before any file changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ai_memory.common import names
from ai_memory.projects.project import Project
from ai_memory.wiki.page import version_of
from ai_memory_hooks.capture.redaction import redact, redact_between
from ai_memory_hooks.errors import ConflictError, UserError

_DEEPEST = 30


@dataclass(frozen=True)
class Draft:
    project: Project
    path: str
    body: str
    meta: Mapping[str, object] = field(default_factory=dict)
    expected_version: str | None = None
    create_only: bool = False


class StaleVersionError(ConflictError):
    def __init__(self, problem: str, current_version: str | None) -> None:
        super().__init__(problem, remedy="Read it again, and redo the change on what it says now.")
        self.current_version = current_version


def check_version(
    path: str, content: bytes | None, expected: str | None, *, create_only: bool = False
) -> None:
    current = None if content is None else version_of(content)
    if create_only and current:
        raise StaleVersionError(f"{path} already exists, at version {current}.", current)
    if expected and expected != current:
        state = f"is at version {current}" if current else "does not exist"
        raise StaleVersionError(f"{path} {state}, but {expected[:40]} was expected.", current)


def check_new_path(path: str) -> None:
    names.check_portable(path)
    if redact(path) != path:
        raise UserError("The page's path seems to hold a secret.", remedy="Choose another path.")


def redacted(value: Any, key: str = "", depth: int = 0) -> Any:
    """Text, or front matter, in which a key may be the label of its value."""
    if depth > _DEEPEST:
        raise UserError(
            f"The front matter is nested more than {_DEEPEST} deep.", remedy="Flatten it."
        )
    if isinstance(value, str):
        return redact_between(f"{key}: ", value)
    if isinstance(value, Mapping):
        return {redact(name): redacted(item, name, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(item, key, depth + 1) for item in value]
    return value
