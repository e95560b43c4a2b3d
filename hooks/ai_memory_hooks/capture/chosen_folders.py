"""Finds the user's choices for a folder, however its path is spelled and wherever it has moved."""

import os

from ai_memory_hooks import locations
from ai_memory_hooks.capture.checkout import Checkout, lineage
from ai_memory_hooks.capture.folder_id import folder_id
from ai_memory_hooks.capture.git_files import birthmark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Chosen = dict[str, Any]


class ChosenFolders:
    """A choice that keeps things out follows its folder. One that lets things in does not."""

    def __init__(self, folders: "dict[str, Chosen]") -> None:
        self._folders = folders
        self._by_key: dict[str, list[str]] = {}
        self._by_identity: dict[tuple[int, int], list[str]] = {}
        self._by_birthmark: dict[str, list[tuple[str, str]]] = {}
        self._plain_inodes: set[str] = set()
        for folder, chosen in folders.items():
            self._by_key.setdefault(locations.path_key(folder), []).append(folder)
            if not restricts(chosen):
                continue
            if identity := _identity(os.path.expanduser(folder)):
                self._by_identity.setdefault(identity, []).append(folder)
            for repository, mark in chosen.get("repositories", {}).items():
                self._by_birthmark.setdefault(mark, []).append((folder, repository))
                if ":" in mark:  # A `folder_id`, which starts with the inode.
                    self._plain_inodes.add(mark.partition(":")[0])

    def applying_to(self, folder: str, checkout: Checkout) -> "list[tuple[str, Chosen]]":
        """Each choice with the folder it starts from, nearest first.

        A worktree follows its repository.
        """
        own_lineage = lineage(folder)
        inside = [path for path in own_lineage if locations.is_within(path, checkout.worktree)]
        found = []
        for path in dict.fromkeys([*inside, *lineage(checkout.main), *own_lineage]):
            here = [self._folders[name] for name in self.names_for(path)]
            if self._by_birthmark and self._may_have_moved(path):
                here += self._brought_along(path)
            # Where two choices name one folder, the off counts.
            here.sort(key=lambda chosen: chosen.get("capture") is not False)
            found += [(path, chosen) for chosen in here]
        return found

    def turned_off_above(self, spelled: str) -> "list[tuple[str, Chosen]]":
        """The offs for a path as it is written, which may lead out of them through a link."""
        offs: list[tuple[str, Chosen]] = []
        for path in lineage(spelled):
            for name in self.names_for(path):
                if self._folders[name].get("capture") is False:
                    offs.append((path, {"capture": False}))
        return offs

    def names_for(self, folder: str) -> list[str]:
        """The spellings under which choices for this very folder are stored."""
        names = self._by_key.get(locations.path_key(folder), [])
        if self._by_identity and (identity := _identity(folder)):
            return list(dict.fromkeys(names + self._by_identity.get(identity, [])))
        return names

    def former_places(self, main: str) -> list[tuple[str, str]]:
        """Each chosen folder that held this repository, with where the repository then was."""
        marks = [birthmark(main)]
        if self._has_a_plain_folders_inode(main):
            marks.append(folder_id(main))
        places = []
        for mark in marks:
            for folder, place in self._by_birthmark.get(mark, []):
                # If another repository with this mark is still there, this one is only a copy.
                if _identity(place) == _identity(main) or birthmark(place) != mark:
                    places.append((folder, place))
        return places

    def _may_have_moved(self, path: str) -> bool:
        return os.path.exists(os.path.join(path, ".git")) or self._has_a_plain_folders_inode(path)

    def _has_a_plain_folders_inode(self, path: str) -> bool:
        """Asked first, since a `folder_id` is too slow to read at every hook."""
        identity = _identity(path) if self._plain_inodes else None
        return identity is not None and str(identity[1]) in self._plain_inodes

    def _brought_along(self, main: str) -> "list[Chosen]":
        brought = []
        for folder, place in self.former_places(main):
            if place == main:
                continue
            chosen = self._folders[folder]
            if chosen.get("capture") is False:
                brought.append({"capture": False, "made_for": folder})
            if folder == place:
                brought.append({"ignore_paths": chosen.get("ignore_paths", [])})
        return brought


def restricts(chosen: "Chosen") -> bool:
    return chosen.get("capture") is False or bool(chosen.get("ignore_paths"))


def _identity(folder: str) -> tuple[int, int] | None:
    """The same through links, mounts, letter case and Unicode forms."""
    try:
        found = os.stat(folder)
    except (OSError, ValueError):
        return None
    # Some network drives number no files.
    return (found.st_dev, found.st_ino) if found.st_ino else None
