"""Moves a project's files in the wiki: pages, attachments and all. None replaces another."""

import contextlib
import os
import posixpath
import threading
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from ai_memory.common import names
from ai_memory.merging.plan import MergePlan
from ai_memory.projects.project import Project
from ai_memory.sessions.session import Session
from ai_memory.storage.files import TEMPORARY_PREFIX, sync_folder
from ai_memory.wiki import editing
from ai_memory.wiki.disk import WikiDisk, address_of, page_at
from ai_memory.wiki.git.committer import Committer
from ai_memory.wiki.git.repository import Repository
from ai_memory_hooks.errors import ConflictError, UserError


def choose_addresses(disk: WikiDisk, plan: MergePlan, sessions: list[Session]) -> None:
    """For each file that has no new address yet, or whose new address has been taken since."""
    for source, target in plan.folders:
        files, taken = set(_files_in(disk, source)), set(_files_in(disk, target))
        # A page that is not written yet, or was deleted, still has its name.
        paths = files | _pages_of(sessions, source)
        reserved = taken | _pages_of(sessions, target)
        reserved |= {new.removeprefix(f"{target}/") for new in plan.addresses.values()}
        taken, reserved = set(map(names.folded, taken)), set(map(names.folded, reserved))
        own = set(map(names.folded, paths))
        for path in sorted(paths):
            old = address_of(source, path)
            chosen = plan.addresses.get(old, "").removeprefix(f"{target}/")
            if not chosen or (path in files and names.folded(chosen) in taken):
                chosen = _free_path(path, reserved, own)
                plan.addresses[old] = address_of(target, chosen)
            reserved.add(names.folded(chosen))


def move_files(disk: WikiDisk, plan: MergePlan) -> None:
    """By renaming, which is atomic and keeps each page's age."""
    folders = set()
    for old, new in plan.addresses.items():
        old_file, new_file = disk.root / old, disk.root / new
        if os.path.lexists(old_file):
            if disk.status(new):  # It also refuses a link on the way.
                raise ConflictError(f"{new_file} has just appeared.", remedy="Run this again.")
            new_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            old_file.rename(new_file)
            folders |= {old_file.parent, new_file.parent}
    for folder in folders:
        sync_folder(folder)
    for source, _ in plan.folders:
        _remove_what_is_left(disk.root / address_of(source))


def commit(disk: WikiDisk, addresses: Iterable[str], author: str) -> None:
    """If git cannot, the wiki takes them for outside edits when it starts."""
    committer = Committer(disk, Repository(disk.root), threading.RLock())
    committer.start()
    with committer.paused():  # So that they make one commit.
        for address in filter(page_at, addresses):
            committer.touch(address, author)
    committer.close()


def _free_path(path: str, taken: set[str], own: set[str]) -> str:
    """A numbered name must not be that of another file that is to move."""
    if names.folded(path) not in taken:
        return path
    stem, suffix = posixpath.splitext(path)
    numbered = (f"{stem}-{number}{suffix}" for number in count(2))
    return next(
        each
        for each in numbered
        if names.folded(each) not in taken and names.folded(each) not in own
    )


def _files_in(disk: WikiDisk, project: Project) -> Iterator[str]:
    disk.status(address_of(project))  # Refuses a link.
    root = disk.root / address_of(project)
    for folder, subfolders, files in os.walk(root):
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for file in (Path(folder, name) for name in (*files, *links)):
            path = file.relative_to(root).as_posix()
            if path.encode(errors="replace").decode() != path:
                raise UserError(f"The name {str(file)!a} is not UTF-8.", remedy="Rename it.")
            if not _is_disposable(root, file):
                yield path


def _is_disposable(root: Path, file: Path) -> bool:
    """A home page is generated anew, unless someone has edited it."""
    if file == root / names.HOME:
        return editing.is_as_generated(file.read_bytes())
    return file.name.startswith(TEMPORARY_PREFIX)


def _remove_what_is_left(root: Path) -> None:
    """A folder stays if someone has just put a file in it."""
    for folder, _, files in os.walk(root, topdown=False):
        for name in files:
            if _is_disposable(root, Path(folder, name)):
                Path(folder, name).unlink()
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    with contextlib.suppress(OSError):
        root.parent.rmdir()


def _pages_of(sessions: list[Session], project: Project) -> set[str]:
    """Also those that are not written yet, or that someone has deleted."""
    return {path for each in sessions if each.page_project == project for path in each.pages}
