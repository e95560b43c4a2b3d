"""The name of a project, which is also its folder in the wiki."""

from dataclasses import dataclass

from ai_memory.contract.common import Scope

DEFAULT_WORKSPACE = "default"
# A workspace named `~NAME` is that team member's alone.
PRIVATE_MARK = "~"


@dataclass(frozen=True, order=True)
class Project:
    workspace: str
    name: str

    def __str__(self) -> str:
        return f"{self.workspace}/{self.name}"

    @property
    def scope(self) -> Scope:
        """How requests and answers name it."""
        return {"workspace": self.workspace, "project": self.name}

    def private_to(self, user: str) -> "Project":
        """Where a team member's own pages about this project are."""
        return Project(PRIVATE_MARK + user, f"{self.workspace}~{self.name}")


# Pages that hold for every project.
GLOBAL = Project(DEFAULT_WORKSPACE, "_global")


@dataclass(frozen=True)
class Place:
    """A checkout, and the project that it belongs to."""

    project: Project
    worktree: str
    main: str
    resolved_by: str  # marker, remote or path
    # What the marker names, when that is another checkout's project and the user has not agreed.
    unconfirmed: Project | None = None
    origin: str = ""  # What the project is keyed by, unless a marker names it.
    machine: str = ""  # Empty for this one.


def merge_command(source: Project | str) -> str:
    """What to run in a checkout to bring another project into its own."""
    name = f'"{source}"' if " " in str(source) else source
    return f"ai-memory project merge {name}"
