"""Finds the pages in a folder that is to be imported, and says whose they are."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ai_memory.contract.bring_in import LeftOut
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.projects.registry import Projects
from ai_memory.wiki.page import MAX_PAGE_BYTES, Page
from ai_memory_hooks.errors import NotFoundError, TooLargeError

MAX_FILES = 200_000
_MANIFEST = "_meta.md"
_RUST_GENERATED = re.compile(r"index\.md|log(-\d{4}-\d\d)?\.md")
# What a Rust data folder holds beside its wiki.
_NOT_PAGES = {
    "db/memory.sqlite": "sessions, observations, handoffs, messages, users and read counts are "
    "in the database; `ai-memory bootstrap` rebuilds sessions from the agents' transcripts",
    "raw": "workstream logs are not pages",
    "hook-spool": "events that the Rust server never received",
    "config.toml": "settings differ between the tools",
    "capture-mode": "set it again with `ai-memory capture mode`",
    "auth-tokens": "credentials are never copied",
    "wiki/.git": "earlier versions of pages stay in the source's history",
}


@dataclass
class Shelf:
    """A folder whose pages all go to one project."""

    folder: Path
    project: Project
    # The workspace and the project, as links in the source spell them.
    names: tuple[str, str] = ("", "")
    files: list[Path] = field(default_factory=list)
    checkout: str = ""  # The one that the Rust tool names, if it is on this machine.


@dataclass
class Source:
    root: Path
    is_rust: bool = False
    shelves: list[Shelf] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, path: Path, reason: str) -> None:
        self.left_out.append({"path": path.relative_to(self.root).as_posix(), "reason": reason})


def read_source(root: Path, projects: Projects, target: Project, *, remember: bool) -> Source:
    """`target` is for plain Markdown. The Rust tool's folders say whose their pages are."""
    if not root.is_dir():
        raise NotFoundError(f"{root} is not a folder.", remedy="Name the folder to import.")
    source = Source(root)
    wiki = next((w for w in (root / "wiki", root) if any(w.glob(f"*/*/{_MANIFEST}"))), None)
    if not wiki and (root / "db" / "memory.sqlite").exists():
        wiki = root / "wiki"
    if not wiki:
        source.shelves = [Shelf(root, target, files=list(_pages_in(source, root)))]
        return source
    source.is_rust = True
    for name, reason in _NOT_PAGES.items():
        if (root / name).exists():
            source.leave_out(root / name, reason)
    shelves: dict[Path, Shelf] = {}
    for file in _pages_in(source, wiki):
        parts = file.relative_to(wiki).parts
        if file.name == _MANIFEST and len(parts) <= 3:
            continue
        if len(parts) < 3:
            source.leave_out(file, "it is in no project")
        elif _RUST_GENERATED.fullmatch("/".join(parts[2:])):
            source.leave_out(file, "the Rust tool generated it as an index or a log")
        else:
            if (folder := wiki.joinpath(*parts[:2])) not in shelves:
                shelves[folder] = _rust_shelf(folder, projects, remember=remember)
            shelves[folder].files.append(file)
    source.shelves = list(shelves.values())
    return source


def _rust_shelf(folder: Path, projects: Projects, *, remember: bool) -> Shelf:
    workspace = _stated(folder.parent, "workspace") or folder.parent.name
    name = _stated(folder, "project") or folder.name
    checkout = _stated(folder, "repo_path")
    if os.path.isabs(checkout) and os.path.exists(os.path.join(checkout, ".git")):
        # Pages have to be where agents in that checkout will look, whatever it is called here.
        project = projects.resolve(checkout, remember=remember).project
    else:
        project, checkout = projects.named(workspace, name), ""
    return Shelf(folder, project, (workspace.casefold(), name.casefold()), checkout=checkout)


def _stated(folder: Path, key: str) -> str:
    manifest = folder / _MANIFEST
    content = manifest.read_bytes() if manifest.is_file() else b""
    return str(Page.parse(GLOBAL, _MANIFEST, content).get(key) or "")


def _pages_in(source: Source, top: Path) -> Iterator[Path]:
    def note(error: OSError) -> None:
        source.leave_out(Path(error.filename), f"it cannot be read ({error.strerror})")

    seen = 0
    for folder, folders, names in os.walk(top, onerror=note):
        if (seen := seen + len(names)) > MAX_FILES:
            raise TooLargeError(
                f"{top} holds over {MAX_FILES:,} files.", remedy="Name the folder of notes in it."
            )
        for name in sorted(folders + names):
            path = Path(folder, name)
            if reason := _reason_against(path):
                folders[:] = [other for other in folders if other != name]
                if name != ".git":
                    source.leave_out(path, reason)
            elif not path.is_dir():
                yield path
        folders.sort()


def _reason_against(path: Path) -> str:
    if path.name.startswith(".") or path.name == "node_modules":
        return "it is hidden, or another program's"
    if path.is_symlink():
        return "it is a link"
    if path.is_dir():
        return ""
    if path.suffix.lower() not in (".md", ".markdown") or not path.is_file():
        return "it is not Markdown"
    return "it is over the limit of 1 MiB" if path.stat().st_size > MAX_PAGE_BYTES else ""
