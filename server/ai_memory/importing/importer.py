"""Copies a source's pages into the wiki, and reports on every file."""

from collections.abc import Mapping
from pathlib import Path

from ai_memory.common import names
from ai_memory.contract.bring_in import ImportedPage, ImportOutcome, ImportReport
from ai_memory.engine import Engine
from ai_memory.importing.capture_mode import carry_allowlist
from ai_memory.importing.layout import Layout
from ai_memory.importing.source import Shelf, Source
from ai_memory.projects.project import Project
from ai_memory.team_client.team_wiki import TeamWiki
from ai_memory.wiki.page import decode
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.capture.redaction import redact
from ai_memory_hooks.errors import ConflictError, UserError

AUTHOR = "import"
# On a team server these are each member's own, so the Rust tool's are not shown to the team.
_PRIVATE_FOLDERS = ("sessions", "handoffs")


class Importer:
    def __init__(
        self,
        engine: Engine,
        source: Source,
        team_wikis: Mapping[Project, TeamWiki],
        *,
        overwrite: bool,
        dry_run: bool,
    ) -> None:
        """`team_wikis` has the projects that are routed to a team server."""
        self._engine, self._source = engine, source
        self._overwrite, self._dry_run = overwrite, dry_run
        self._team_wikis = team_wikis
        self._private_wikis = {project: wiki.private() for project, wiki in team_wikis.items()}

    def run(self, under: str) -> ImportReport:
        source = self._source
        if under:
            under = names.page_path(f"{under.strip('/')}/x").removesuffix("/x.md")
        allowlist = carry_allowlist(self._engine.folder, source, dry_run=self._dry_run)
        layout = Layout(source, under)
        pages: list[ImportedPage] = []
        for shelf in source.shelves:
            for file in shelf.files:
                try:
                    pages.append(self._import(layout, shelf, file))
                except UnicodeDecodeError:
                    source.leave_out(file, "it is not saved as UTF-8")
                except UserError as error:
                    source.leave_out(file, error.problem)
                except OSError as error:
                    source.leave_out(file, f"it cannot be read ({error.strerror})")
        self._engine.wiki.flush()
        return {
            "format": "rust" if source.is_rust else "markdown",
            "dry_run": self._dry_run,
            "allowlist": allowlist,
            "pages": pages,
            "left_out": source.left_out,
        }

    def _import(self, layout: Layout, shelf: Shelf, file: Path) -> ImportedPage:
        project, path = layout.places[file]
        names.check_portable(path)
        original = file.read_bytes().decode()
        relinked = layout.relinked(shelf, file, original)
        text = redact(relinked)
        team_wiki = self._team_wiki_for(shelf, file)
        outcome = self._write(team_wiki or self._engine.wiki, project, path, text.encode())
        if team_wiki:
            project = team_wiki.project
        return {
            "source": file.relative_to(self._source.root).as_posix(),
            **project.scope,
            "server": team_wiki.server if team_wiki else None,
            "path": path,
            "outcome": outcome,
            "relinked": relinked != original,
            "redacted": text != relinked,
        }

    def _team_wiki_for(self, shelf: Shelf, file: Path) -> TeamWiki | None:
        top_folder = file.relative_to(shelf.folder).parts[0]
        if self._source.is_rust and top_folder in _PRIVATE_FOLDERS:
            return self._private_wikis.get(shelf.project)
        return self._team_wikis.get(shelf.project)

    def _write(
        self, wiki: Wiki | TeamWiki, project: Project, path: str, content: bytes
    ) -> ImportOutcome:
        old = wiki.find(project, wiki.spelling(project, path))
        # As text, since a team server gives a page with plain line endings.
        if old and decode(old.content) == decode(content):
            return "unchanged"
        if old and not self._overwrite:
            raise ConflictError(
                f"a different page is at {old.project}/{old.path}; --overwrite replaces it",
                remedy="",
            )
        if not self._dry_run:
            wiki.put(project, path, content, author=AUTHOR, message=f"Import {path}")
        return "updated" if old else "new"
