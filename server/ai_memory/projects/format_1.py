"""Reads the `projects.json` of format 1, which knew a project by a remote or a path alone."""

import contextlib
from dataclasses import dataclass, field

from ai_memory.common.names import folded
from ai_memory.projects.git_remote import GitRemotes, identities_by_name, respelled
from ai_memory.projects.known import Known, KnownCheckout
from ai_memory.projects.project import Project
from ai_memory.projects.sighting import Sighting
from ai_memory.projects.tracking import note_sighting
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.folder_id import birth_ns


@dataclass
class OldProject:
    """A key is `remote:HOST/PATH` or `path:FOLDER`."""

    project: Project
    origins: list[str] = field(default_factory=list)  # The keys whose own project it is.
    by_marker: list[str] = field(default_factory=list)  # The keys that a marker brought to it.
    checkouts: list[str] = field(default_factory=list)


def upgraded(folder: DataFolder, projects: list[OldProject]) -> Known:
    """Every checkout that is still there keeps its project, and can be known again from now on."""
    known = Known()
    for old in projects:
        old.origins = list(map(respelled_key, old.origins))
        old.by_marker = list(map(respelled_key, old.by_marker))
    for path in dict.fromkeys(path for old in projects for path in old.checkouts):
        there = [old for old in projects if path in old.checkouts]
        known.checkouts += _checkouts_at(folder, path, there)
    # What is left are keys of other machines' checkouts, and remotes that no checkout has now.
    for old in projects:
        taken = {checkout.old_key for checkout in known.members(old.project)}
        for key in dict.fromkeys([*old.origins, *old.by_marker]):
            if key not in taken:
                known.checkouts.append(_unseen(old, key, ""))
    return known


def respelled_key(key: str) -> str:
    return f"remote:{respelled(remote_in(key))}" if remote_in(key) else key


def remote_in(key: str) -> str:
    return key.removeprefix("remote:") if key.startswith("remote:") else ""


def _checkouts_at(folder: DataFolder, path: str, there: list[OldProject]) -> list[KnownCheckout]:
    """The one that is at the path now, if it is known, and any that were there before it."""
    seen = Sighting(path)
    present = KnownCheckout(path=path)
    for key in _keys_of(seen):
        for old in there:
            if key in (*old.origins, *old.by_marker):
                _admit(present, old, key)
    newest = there[-1]
    if not present.projects and seen.exists and _is_older_than_pages(folder, seen, newest.project):
        # Its remote was changed since its last session.
        _admit(present, newest, _likely_key(newest, path))
    if not seen.exists:
        present = _unseen(newest, _likely_key(newest, path), path)
    elif present.projects:
        note_sighting(present, seen)
    earlier = [
        _unseen(old, _likely_key(old, path), path)
        for old in there
        if old.project not in present.projects
    ]
    for checkout in earlier:
        checkout.is_replaced = True
    return [*earlier, present] if present.projects else earlier


def _keys_of(seen: Sighting) -> list[str]:
    """In the order in which format 1 preferred them."""
    identities: dict[str, str] = {}
    with contextlib.suppress(OSError):
        identities = identities_by_name(seen.path)
    preferred = [identities.get("upstream"), identities.get("origin"), *identities.values()]
    return [*(f"remote:{each}" for each in preferred if each), f"path:{seen.path}"]


def _likely_key(old: OldProject, path: str) -> str:
    keys = [*old.origins, *old.by_marker]
    return next(filter(remote_in, keys), f"path:{path}")


def _admit(checkout: KnownCheckout, old: OldProject, key: str) -> None:
    checkout.old_key = checkout.old_key or key
    checkout.was_by_marker |= key in old.by_marker
    if key in old.by_marker and old.project not in checkout.by_marker:
        checkout.by_marker.append(old.project)
    if key in old.origins or key not in old.by_marker:
        checkout.own.setdefault(folded(old.project.workspace), old.project)


def _unseen(old: OldProject, key: str, path: str) -> KnownCheckout:
    checkout = KnownCheckout(path=path, remotes=GitRemotes(remote_in(key)))
    _admit(checkout, old, key)
    return checkout


def _is_older_than_pages(folder: DataFolder, seen: Sighting, project: Project) -> bool:
    """Then it is no stranger that came to the path later."""
    pages_since = birth_ns(str(folder.wiki / str(project)))
    return bool(pages_since and seen.born_at and seen.born_at < pages_since / 1e9)
