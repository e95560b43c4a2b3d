"""Copies a source's pages into the wiki, and reports on every file."""

from pathlib import Path

from ai_memory.common import names
from ai_memory.contract.bring_in import ImportedPage, ImportReport
from ai_memory.engine import Engine
from ai_memory.importing.capture_mode import carry_allowlist
from ai_memory.importing.layout import Layout
from ai_memory.importing.source import Shelf, Source
from ai_memory_hooks.capture.redaction import redact
from ai_memory_hooks.errors import ConflictError, UserError

AUTHOR = "import"


def import_pages(
    engine: Engine, source: Source, *, under: str, overwrite: bool, dry_run: bool
) -> ImportReport:
    if under:
        under = names.page_path(f"{under.strip('/')}/x").removesuffix("/x.md")
    allowlist = carry_allowlist(engine.folder, source, dry_run=dry_run)
    layout = Layout(source, under)
    pages: list[ImportedPage] = []
    for shelf in source.shelves:
        for file in shelf.files:
            try:
                pages.append(
                    _import(
                        engine, source, layout, shelf, file, overwrite=overwrite, dry_run=dry_run
                    )
                )
            except UnicodeDecodeError:
                source.leave_out(file, "it is not saved as UTF-8")
            except UserError as error:
                source.leave_out(file, error.problem)
            except OSError as error:
                source.leave_out(file, f"it cannot be read ({error.strerror})")
    engine.wiki.flush()
    return {
        "format": "rust" if source.is_rust else "markdown",
        "dry_run": dry_run,
        "allowlist": allowlist,
        "pages": pages,
        "left_out": source.left_out,
    }


def _import(
    engine: Engine,
    source: Source,
    layout: Layout,
    shelf: Shelf,
    file: Path,
    *,
    overwrite: bool,
    dry_run: bool,
) -> ImportedPage:
    project, path = layout.places[file]
    names.check_portable(path)
    original = file.read_bytes().decode()
    relinked = layout.relinked(shelf, file, original)
    text = redact(relinked)
    old = engine.wiki.find(project, engine.wiki.spelling(project, path))
    is_same = old is not None and old.content == text.encode()
    if old and not is_same and not overwrite:
        raise ConflictError(
            f"a different page is at {project}/{old.path}; --overwrite replaces it", remedy=""
        )
    if not is_same and not dry_run:
        engine.wiki.put(project, path, text.encode(), author=AUTHOR, message=f"Import {path}")
    return {
        "source": file.relative_to(source.root).as_posix(),
        **project.scope,
        "path": path,
        "outcome": "unchanged" if is_same else "updated" if old else "new",
        "relinked": relinked != original,
        "redacted": text != relinked,
    }
