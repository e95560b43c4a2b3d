"""`merging.json`, which exists from a merge's request to its end; and what came of the last one."""

import secrets
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from ai_memory.projects.project import Project
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.json_file import JsonFile
from ai_memory.team_server.users import ProjectAccess


@dataclass
class MergePlan:
    source: Project
    target: Project
    is_rename: bool
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    # The rest is worked out before the first change, since it cannot be told afterwards.
    is_complete: bool = False
    access: ProjectAccess | None = None
    # The two projects, and each team member's private pages about them.
    folders: list[tuple[Project, Project]] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)  # Each file's new one, by its old.
    # By a page's old address: its links as written, and the old address that each leads to.
    links: dict[str, dict[str, str]] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)  # Upkeep's new marks, by its old.

    def new_address(self, old: str) -> str:
        return self.addresses.get(old, old)


@dataclass
class MergeOutcome:
    id: str
    source: str
    target: str
    pages: int = 0
    # The new paths of files whose own were taken, by their old paths.
    kept_both: dict[str, str] = field(default_factory=dict)
    is_restricted: bool = False
    problem: str = ""
    remedy: str = ""


_PLAN: TypeAdapter[MergePlan | None] = TypeAdapter(MergePlan | None)
_OUTCOME: TypeAdapter[MergeOutcome | None] = TypeAdapter(MergeOutcome | None)


def plan_file(folder: DataFolder) -> JsonFile[MergePlan | None]:
    remedy = "Move it away, and run `ai-memory project merge` again."
    return JsonFile(folder.root / "merging.json", _PLAN, if_missing="null", remedy=remedy)


def outcome_file(folder: DataFolder) -> JsonFile[MergeOutcome | None]:
    return JsonFile(folder.run / "merged.json", _OUTCOME, if_missing="null", remedy="Remove it.")
