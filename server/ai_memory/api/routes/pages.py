"""Pages over HTTP. A page is named by the project's query parameters and `path`."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict

from ai_memory.api.dependencies import EngineDep, OptionalProjectDep, ProjectDep
from ai_memory.api.route import new_router
from ai_memory.api.views import iso_time
from ai_memory.contract.pages import (
    DeletedPage,
    FrontMatter,
    PageDetail,
    PageDiff,
    PageHistory,
    PageList,
    PageView,
    RedactedLineView,
    RevisionView,
    WrittenPage,
)
from ai_memory.wiki import history, links
from ai_memory.wiki.editing import TextEdit
from ai_memory.wiki.page import Page, decode
from ai_memory.wiki.wiki import Wiki

router = new_router("/api/pages")

Limit = Annotated[int, Query(ge=1, le=1000)]
_DEFAULT_AUTHOR = "user"


class _Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: str
    author: str = _DEFAULT_AUTHOR


class PageWrite(_Change):
    body: str
    meta: FrontMatter = {}
    expected_version: str | None = None
    create_only: bool = False


class PagePatch(_Change):
    edits: list[TextEdit]
    expected_version: str | None = None


class PageDelete(_Change):
    expected_version: str | None = None


class PageRestore(_Change):
    revision: str | None = None


@router.get("/read")
def read_page(
    engine: EngineDep, project: ProjectDep, path: str, revision: str | None = None
) -> PageDetail:
    engine.recording.catch_up(project)
    wiki = engine.wiki
    if revision:
        page = history.read_at(wiki, project, path, revision)
    else:
        page = wiki.read(project, wiki.spelling(project, path))
        engine.upkeep.note_read(page, _DEFAULT_AUTHOR)
    return {
        **_described(wiki, page),
        "meta": page.meta,
        "body": page.body,
        "text": decode(page.content),
        "links": list(page.links),
        "flags": [] if revision else engine.upkeep.flags(page),
    }


@router.post("/write")
def write_page(engine: EngineDep, project: ProjectDep, change: PageWrite) -> WrittenPage:
    return _written(engine.wiki, engine.wiki.write(project, **dict(change)))


@router.post("/patch")
def patch_page(engine: EngineDep, project: ProjectDep, change: PagePatch) -> WrittenPage:
    return _written(engine.wiki, engine.wiki.patch(project, **dict(change)))


@router.post("/delete")
def delete_page(engine: EngineDep, project: ProjectDep, change: PageDelete) -> DeletedPage:
    page = engine.wiki.delete(project, **dict(change))
    return {**_described(engine.wiki, page), "deleted": True}


@router.post("/restore")
def restore_page(engine: EngineDep, project: ProjectDep, change: PageRestore) -> PageView:
    return _described(engine.wiki, history.restore(engine.wiki, project, **dict(change)))


@router.get("/history")
def page_history(
    engine: EngineDep, project: ProjectDep, path: str, limit: Limit = 50
) -> PageHistory:
    revisions = history.revisions(engine.wiki, project, path, limit)
    return {"revisions": [_revision_view(revision) for revision in revisions]}


@router.get("/diff")
def page_diff(
    engine: EngineDep,
    project: ProjectDep,
    path: str,
    older: str | None = None,
    newer: str | None = None,
) -> PageDiff:
    return {"diff": history.diff(engine.wiki, project, path, older, newer)}


@router.get("/backlinks")
def page_backlinks(engine: EngineDep, project: ProjectDep, path: str) -> PageList:
    pages = links.backlinks(engine.wiki, project, path)
    return {"pages": [_described(engine.wiki, page) for page in pages]}


@router.get("/recent")
def recent_pages(
    engine: EngineDep, project: OptionalProjectDep, limit: Limit = 10, under: str = ""
) -> PageList:
    """Of every project, if none is named."""
    engine.recording.catch_up(project)
    pages = engine.wiki.recent([project] if project else engine.wiki.projects(), limit, under=under)
    return {"pages": [_described(engine.wiki, page) for page in pages]}


def _written(wiki: Wiki, page: Page) -> WrittenPage:
    redacted: list[RedactedLineView] = [
        {"line": each.line, "text": each.text} for each in page.redacted
    ]
    return {**_described(wiki, page), "redacted": redacted}


def _revision_view(revision: history.Revision) -> RevisionView:
    return {
        "revision": revision.revision,
        "version": revision.version,
        "author": revision.author,
        "time": iso_time(revision.time),
        "message": revision.message,
    }


def _described(wiki: Wiki, page: Page) -> PageView:
    return {
        **page.project.scope,
        "path": page.path,
        "file": str(wiki.file(page.project, page.path)),
        "title": page.title,
        "kind": page.kind,
        "tier": page.tier,
        "tags": list(page.tags),
        "pinned": page.pinned,
        "version": page.version,
        "modified": iso_time(page.modified) if page.mtime_ns else None,
        "warning": page.warning,
    }
