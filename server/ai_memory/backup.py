"""One archive of all that is truth. Nothing in it opens a door, and nothing in it is derived."""

import gzip
import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from ai_memory.data_folder import DataFolder
from ai_memory.files import TEMPORARY_PREFIX, sync_folder
from ai_memory_hooks.errors import ConflictError, UserError
from ai_memory_hooks.small_files import owner_only

# Derived, of this run or this machine alone, or secret. Keys in team.json are only hashes.
_LEFT_OUT = {
    *("index", "models", "run", "logs", "agents", "hooks", "service"),
    *("token", "token.sha256", "secrets", "auth-token"),
}


def back_up(
    folder: DataFolder, to: Path, frozen: Callable[[], AbstractContextManager[object]]
) -> int:
    """Return the number of files. Writers wait only for the copy, not for its compression."""
    if to.resolve().is_relative_to(folder.root.resolve()):
        raise UserError(
            "A backup cannot be kept in the data folder.", remedy="Choose another place."
        )
    if to.is_dir() or not to.parent.is_dir():
        raise UserError(
            f"{to} is not a file in a folder that exists.", remedy="Choose another place."
        )
    with tempfile.TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=to.parent) as scratch:
        copy, archive = Path(scratch, "copy"), Path(scratch, "archive")
        with frozen():
            shutil.copytree(folder.root, copy, symlinks=True, ignore=_ignoring(folder.root))
        with open(archive, "wb", opener=owner_only) as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as tar:
                for entry in sorted(copy.iterdir()):
                    tar.add(entry, entry.name)
                count = sum(member.isfile() for member in tar.getmembers())
            file.flush()
            os.fsync(file.fileno())
        archive.replace(to)
    sync_folder(to.parent)
    return count


def restore(archive: Path, folder: DataFolder) -> None:
    """All or nothing, and never over anything that was stored."""
    stored = [
        path for part in (folder.wiki, folder.journal, folder.spool) for path in part.glob("[!.]*")
    ]
    if stored or folder.roster.exists():
        raise ConflictError(
            f"{folder.root} holds memory already, so nothing was restored.",
            remedy="Restore into an empty folder with --data-dir.",
        )
    folder.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=TEMPORARY_PREFIX, dir=folder.root) as scratch:
        unpacked = DataFolder(Path(scratch))
        _unpack(archive, unpacked.root)
        if not (unpacked.root / "format").is_file():
            raise UserError(f"{archive} is not a backup of ai-memory.", remedy="Name one that is.")
        unpacked.check()
        shutil.rmtree(folder.index, ignore_errors=True)
        for entry in unpacked.root.iterdir():
            if (target := folder.root / entry.name).is_dir():
                shutil.rmtree(target)
            entry.replace(target)
    folder.prepare()


def _unpack(archive: Path, into: Path) -> None:
    """Only plain files and folders, and only inside `into`."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                target = (into / member.name).resolve()
                if not target.is_relative_to(into.resolve()) or not (
                    member.isfile() or member.isdir()
                ):
                    raise tarfile.TarError(f"{member.name!r} is not a plain file inside it")
                (target if member.isdir() else target.parent).mkdir(0o700, True, exist_ok=True)
                if source := tar.extractfile(member):
                    with source, open(target, "wb", opener=owner_only) as file:
                        shutil.copyfileobj(source, file)
                    os.utime(target, (member.mtime, member.mtime))
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(
            f"Nothing was restored: {archive} cannot be unpacked ({str(error).splitlines()[0]}).",
            remedy="Use a file that `ai-memory backup` wrote.",
        ) from error


def _ignoring(root: Path) -> Callable[[str, list[str]], set[str]]:
    def ignored(parent: str, names: list[str]) -> set[str]:
        here = Path(parent)
        is_spool, is_git = here == root / "spool", ".git" in here.parts[len(root.parts) :]
        return {
            name
            for name in names
            if (here == root and name in _LEFT_OUT)
            or name.startswith("." if is_spool else TEMPORARY_PREFIX)
            or (is_git and name.endswith(".lock"))
            or (here / name).is_symlink()
        }

    return ignored
