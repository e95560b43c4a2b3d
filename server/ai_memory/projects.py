"""Decides which project a folder belongs to. Hooks, MCP and the CLI all ask here."""

import os
import threading
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from ai_memory.data_folder import DataFolder
from ai_memory.git_remote import name_of, remote_identity
from ai_memory.json_file import JsonFile
from ai_memory.project import DEFAULT_WORKSPACE, Place, Project
from ai_memory.wiki.names import folded, safe_name
from ai_memory_hooks.capture.checkout import Checkout
from ai_memory_hooks.capture.marker import Marker
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.locations import is_within


@dataclass
class _Known:
    """A project, and whose it is. An origin is `remote:HOST/PATH` or `path:FOLDER`."""

    project: Project
    origins: list[str] = field(default_factory=list)
    by_marker: list[str] = field(default_factory=list)
    checkouts: list[str] = field(default_factory=list)


_SHAPE = TypeAdapter(list[_Known])


class Projects:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        remedy = "Correct it, or move it away to have projects matched by name again."
        self._file = JsonFile(folder.root / "projects.json", _SHAPE, if_missing="[]", remedy=remedy)
        self._lock = threading.Lock()
        self._known = self._file.read()

    def checkouts(self) -> dict[str, Project]:
        """Each main checkout that has been seen, with its project."""
        with self._lock:
            return {main: known.project for known in self._known for main in known.checkouts}

    def named(self, workspace: str | None, name: str) -> Project:
        """The project that someone means by these names, in any letter case."""
        return self._entry(
            Project(safe_name(workspace or DEFAULT_WORKSPACE), safe_name(name))
        ).project

    def resolve(
        self,
        folder: str,
        *,
        remember: bool = False,
        confirm: bool = False,
        checkout: Checkout | None = None,
    ) -> Place:
        """`checkout` is what a hook saw; the folder may be gone by now."""
        policy = Policy(folder, str(self._folder.root))
        checkout = checkout or policy.checkout
        marker = policy.naming_marker
        remote = self._remote_of(checkout.main)
        origins = [f"remote:{remote}"] * bool(remote) + [f"path:{checkout.main}"]
        with self._lock:
            wanted = self._named_by(marker) if marker else None
            if marker and wanted and (confirm or _may_join(wanted, origins, marker, checkout)):
                known, members, how = wanted, wanted.by_marker, "marker"
            else:
                known = self._own(
                    _workspace(marker), origins, remote or os.path.basename(checkout.main)
                )
                members, how = known.origins, "remote" if remote else "path"
            if remember or confirm:
                self._remember(known, members, origins[0], checkout.main)
        unconfirmed = wanted.project if wanted and wanted is not known else None
        origin = "" if how == "marker" else origins[0]
        return Place(known.project, checkout.worktree, checkout.main, how, unconfirmed, origin)

    def of_origin(self, named: Project, origin: str, *, remember: bool = False) -> Project:
        """The project of a checkout on another machine, which knows it as `named`."""
        if not origin:
            return self.named(named.workspace, named.name)
        source = origin.removeprefix("remote:") if origin.startswith("remote:") else named.name
        with self._lock:
            known = self._own(safe_name(named.workspace), [origin], source)
            if remember:
                self._remember(known, known.origins, origin)
        return known.project

    def forget(self, project: Project) -> None:
        """For `purge`."""
        with self._lock:
            self._known = [known for known in self._known if known.project != project]
            self._file.write(self._known)

    def _remote_of(self, main: str) -> str | None:
        try:
            return remote_identity(main)
        except OSError:
            # Events that outlive their checkout belong where its earlier ones went.
            known = (k for k in self._known if main in k.checkouts)
            origins = (origin for k in known for origin in (*k.origins, *k.by_marker))
            return next(
                (o.removeprefix("remote:") for o in origins if o.startswith("remote:")), None
            )

    def _named_by(self, marker: Marker) -> _Known | None:
        workspace, identity = _workspace(marker), marker.values.get("identity", "").strip().lower()
        for known in self._known if identity else ():
            if known.project.workspace == workspace and f"remote:{identity}" in known.origins:
                return known
        name = name_of(identity) if identity else marker.values.get("project", "").strip()
        return self._entry(Project(workspace, safe_name(name))) if name else None

    def _own(self, workspace: str, origins: list[str], source: str) -> _Known:
        """A checkout that gains a remote keeps its project. Strangers of one name get numbers."""
        for origin in origins:
            for known in self._known:
                if origin in known.origins and folded(known.project.workspace) == folded(workspace):
                    return known
        base = safe_name(name_of(source).lstrip("_"))
        number, known = 1, self._entry(Project(workspace, base))
        while (known.origins or known.by_marker) and set(origins).isdisjoint(known.by_marker):
            number += 1
            known = self._entry(Project(workspace, f"{base}-{number}"))
        return known

    def _entry(self, project: Project) -> _Known:
        same = (
            known for known in self._known if folded(str(known.project)) == folded(str(project))
        )
        return next(same, _Known(project))

    def _remember(self, known: _Known, members: list[str], origin: str, main: str = "") -> None:
        if origin in members and main in ("", *known.checkouts):
            return
        members += [origin] * (origin not in members)
        known.checkouts += [main] * (main not in ("", *known.checkouts))
        self._known += [known] * (known not in self._known)
        self._file.write(self._known)


def _may_join(wanted: _Known, origins: list[str], marker: Marker, checkout: Checkout) -> bool:
    """A marker above the checkout is the user's own. One inside it may have come with a clone."""
    members = {*wanted.origins, *wanted.by_marker}
    is_inside = any(is_within(marker.folder, root) for root in (checkout.worktree, checkout.main))
    is_free = not members and not wanted.project.name.startswith("_")
    return is_free or not is_inside or not members.isdisjoint(origins)


def _workspace(marker: Marker | None) -> str:
    return safe_name((marker and marker.values.get("workspace", "").strip()) or DEFAULT_WORKSPACE)
