"""Where each imported page goes, and so where each link has to lead."""

import os
import posixpath
import re
from pathlib import Path

from ai_memory.common import names
from ai_memory.importing.source import Shelf, Source
from ai_memory.projects.project import GLOBAL
from ai_memory.wiki.disk import PageKey
from ai_memory.wiki.page import Page
from ai_memory.wiki.relinking import relink_markdown, relink_wikilinks
from ai_memory_hooks.capture.redaction import redact
from ai_memory_hooks.errors import UserError

_SESSION_BY_UUID = re.compile(r"sessions/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.md")
_RELATIONS = re.compile(r"^relations:.*\n(?:[ \t].*\n)*", re.M)
_RELATED = re.compile(r"(?<=[\s\[,\"'])[\w./-]+(?::[\w./-]+)?(?=[\s\],\"'])")


class Layout:
    def __init__(self, source: Source, under: str) -> None:
        self._source = source
        self.places: dict[Path, PageKey] = {}
        self._by_stem: dict[str, Path] = {}
        taken = set()
        for shelf in source.shelves:
            for file in shelf.files:
                stem = posixpath.join(under, self._path_for(shelf, file)).removesuffix(".md")
                paths = names.numbered(stem)
                path = next(p for p in paths if (shelf.project, names.folded(p)) not in taken)
                taken.add((shelf.project, names.folded(path)))
                self.places[file] = shelf.project, path
                self._by_stem.setdefault(file.stem, file)

    def relinked(self, shelf: Shelf, file: Path, text: str) -> str:
        project, path = self.places[file]

        def beside(target: str) -> str | None:
            if not (place := self.places.get(Path(os.path.normpath(file.parent / target)))):
                return None
            return posixpath.relpath("/{}/{}".format(*place), f"/{project}/{path}/..")

        def by_name(target: str) -> str | None:
            if not (linked := self._linked(shelf, file, target)):
                return None
            other, new = self.places[linked]
            is_same = other == project and f"/{new}".endswith(f"/{_with_suffix(target)}")
            # From the vault's root: the only way that Obsidian has to name another project.
            return None if is_same else f"{other}/{new.removesuffix('.md')}"

        def related(block: re.Match[str]) -> str:
            return _RELATED.sub(lambda target: by_name(target[0]) or target[0], block[0])

        text = _RELATIONS.sub(related, text, count=1) if self._source.is_rust else text
        return relink_wikilinks(relink_markdown(text, beside), by_name)

    def _linked(self, shelf: Shelf, file: Path, target: str) -> Path | None:
        scope, colon, rest = target.partition(":")
        if colon and self._source.is_rust:
            workspace, _, name = scope.casefold().rpartition("/")
            usual = GLOBAL.workspace if name == GLOBAL.name else shelf.names[0]
            shelves = (s for s in self._source.shelves if s.names == (workspace or usual, name))
            candidates = [other.folder / _with_suffix(rest) for other in shelves]
        else:
            candidates = [folder / _with_suffix(target) for folder in (file.parent, shelf.folder)]
            namesake = self._by_stem.get(target)
            candidates += [namesake] if namesake and namesake.is_relative_to(shelf.folder) else []
        paths = (Path(os.path.normpath(candidate)) for candidate in candidates)
        return next((path for path in paths if path in self.places), None)

    def _path_for(self, shelf: Shelf, file: Path) -> str:
        path = file.relative_to(shelf.folder).with_suffix(".md").as_posix()
        if self._source.is_rust and _SESSION_BY_UUID.fullmatch(path) and os.access(file, os.R_OK):
            page = Page.parse(shelf.project, path, file.read_bytes())
            generated = page.get("generated")
            day = str(generated.get("at", ""))[:10] if isinstance(generated, dict) else ""
            return f"sessions/{names.slug(f'{day} {redact(page.title)}')}-{file.stem[-6:]}.md"
        path = redact(path.removesuffix(".md")) + ".md"
        try:
            names.check_portable(path)
        except UserError:
            parts = path.removesuffix(".md").split("/")
            safe = (
                names.safe_name(part.removesuffix(".md")) for part in parts[:-1][:1] + parts[-1:]
            )
            return "/".join(safe).replace("_home", "home") + ".md"
        return path


def _with_suffix(target: str) -> str:
    return target if target.lower().endswith(".md") else f"{target}.md"
