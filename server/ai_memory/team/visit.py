"""One caller's request: who they are, and where they work."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ai_memory.project import Place, Project
from ai_memory.team.audit import Audit
from ai_memory.team.rights import Rights, only_for_root

T = TypeVar("T")


@dataclass(frozen=True)
class Visit:
    rights: Rights
    audit: Audit
    # The checkout on the caller's own machine, if that machine's server named it.
    place: Place | None = None

    @property
    def user(self) -> str:
        return self.rights.user

    @property
    def is_remote(self) -> bool:
        """Whether the paths that the caller names mean nothing on this disk."""
        return bool(self.user or self.place)

    def record(self, action: str, project: Project | None, target: str = "") -> None:
        self.audit.record(self.user, action, project, target)


class Screen(Generic[T]):
    """Stands before a part of the engine. What it does not itself offer, a member is refused."""

    def __init__(self, inner: T, visit: Visit) -> None:
        self._inner, self._visit, self._rights = inner, visit, visit.rights

    def __getattr__(self, name: str) -> Any:
        if self._visit.user:
            raise only_for_root()
        return getattr(self._inner, name)
