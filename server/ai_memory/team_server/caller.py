"""One caller's request: who they are, and where they work."""

from collections.abc import Iterable
from dataclasses import dataclass

from ai_memory.projects.project import GLOBAL, Place, Project
from ai_memory.team_server.audit import Audit
from ai_memory.team_server.rights import Rights


@dataclass(frozen=True)
class Caller:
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

    def with_private(self, projects: Iterable[Project]) -> list[Project]:
        """Each project, then the caller's private pages about it. One that is closed is refused."""
        found = []
        for project in projects:
            self.rights.check(project, "read")
            found.append(project)
            if self.user:
                found.append(project.private_to(self.user))
        return list(dict.fromkeys(found))

    def reach(self, projects: Iterable[Project]) -> list[Project]:
        """The same, but the pages for all projects, which nobody named, are left out if closed."""
        return self.with_private(p for p in projects if p != GLOBAL or self.rights.may_read(p))

    def record(self, action: str, project: Project | None, target: str = "") -> None:
        self.audit.record(self.user, action, project, target)
