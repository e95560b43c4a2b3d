"""The name of a project, which is also its folder in the wiki."""

from dataclasses import dataclass

DEFAULT_WORKSPACE = "default"


@dataclass(frozen=True, order=True)
class Project:
    workspace: str
    name: str

    def __str__(self) -> str:
        return f"{self.workspace}/{self.name}"


# Pages that hold for every project.
GLOBAL = Project(DEFAULT_WORKSPACE, "_global")
