"""What `projects.json` holds: the checkouts that have been seen, and their projects."""

import secrets
import time
from dataclasses import dataclass, field

from ai_memory.common.names import folded
from ai_memory.projects.git_remote import GitRemotes
from ai_memory.projects.project import Project


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(eq=False, kw_only=True)
class KnownCheckout:
    path: str = ""  # Where it was last seen.
    # By the folded workspace that was asked for. A rename may have put the project in another.
    own: dict[str, Project] = field(default_factory=dict)
    by_marker: list[Project] = field(default_factory=list)
    was_by_marker: bool = False  # Whether a marker named the project of its latest work.
    id: str = field(default_factory=new_id)
    noted_at: float = field(default_factory=time.time)
    is_replaced: bool = False  # Another checkout has its path now.
    former_paths: list[str] = field(default_factory=list)
    # Its linked worktrees, submodules and, outside git, subfolders: each path with its folder's id.
    parts: dict[str, str] = field(default_factory=dict)
    # See `Sighting`.
    folder_id: str = ""
    git_id: str = ""
    marks: list[str] = field(default_factory=list)
    ancestry: str = ""
    remotes: GitRemotes = field(default_factory=GitRemotes)
    config_version: str = ""  # Of the git settings that `remotes` were read from.
    joined_by: str = ""  # The remote by which it joined a project that was there before it.
    left_by: str = ""  # That remote, once it has left that project again.
    first_origin: str = ""  # The remote that it gave up, if clones that had joined by it then left.
    # What format 1 knew it by: `remote:HOST/PATH` or `path:FOLDER`.
    old_key: str = ""
    # For a team server. The checkout is on this user's machine.
    user: str = ""
    machine: str = ""

    @property
    def projects(self) -> list[Project]:
        return [*self.own.values(), *self.by_marker]

    @property
    def latest_project(self) -> Project:
        if self.by_marker and (self.was_by_marker or not self.own):
            return self.by_marker[-1]
        return list(self.own.values())[-1]

    @property
    def is_on_this_machine(self) -> bool:
        return bool(self.path) and not self.machine

    @property
    def key(self) -> str:
        """What a team server of format 1 knows it by."""
        if self.old_key:
            return self.old_key
        return f"remote:{self.remotes.origin}" if self.remotes.origin else f"path:{self.id}"

    def own_in(self, workspace: str) -> Project | None:
        return self.own.get(folded(workspace))

    def replace_project(self, old: Project, new: Project | None) -> None:
        """With None, it is only taken away."""
        own = {workspace: new if each == old else each for workspace, each in self.own.items()}
        self.own = {workspace: each for workspace, each in own.items() if each}
        by_marker = (new if each == old else each for each in self.by_marker)
        self.by_marker = list(dict.fromkeys(filter(None, by_marker)))

    def filed_under(self, worktree: str) -> str:
        """What sessions and workstreams call its worktree. They give up a path that is taken."""
        return f"{worktree} (replaced, {self.id[:6]})" if self.is_replaced else worktree


@dataclass(frozen=True, kw_only=True)
class Move:
    """The work in one worktree is to be filed under another, or in a new project."""

    old: str
    new: str
    projects: tuple[Project, Project] | None = None  # The one that it leaves, and the new one.
    user: str = ""
    machine: str = ""
    id: str = field(default_factory=new_id)


@dataclass
class Known:
    checkouts: list[KnownCheckout] = field(default_factory=list)
    # Projects that were renamed or merged, by their folded old names.
    renamed: dict[str, Project] = field(default_factory=dict)
    # Those that sessions have yet to follow. They are kept here so that a crash loses none.
    moves: list[Move] = field(default_factory=list)

    def local(self) -> list[KnownCheckout]:
        return [each for each in self.checkouts if each.is_on_this_machine]

    def at(self, path: str) -> KnownCheckout | None:
        here = (each for each in self.checkouts if each.path == path and not each.machine)
        return next((each for each in here if not each.is_replaced), None)

    def members(self, project: Project) -> list[KnownCheckout]:
        return [each for each in self.checkouts if project in each.projects]

    def spelled(self, project: Project) -> Project:
        """The project that is meant: in its own letter case, and by its present name."""
        name = folded(str(project))
        if name in self.renamed:
            return self.renamed[name]
        projects = (each for checkout in self.checkouts for each in checkout.projects)
        return next((each for each in projects if folded(str(each)) == name), project)
