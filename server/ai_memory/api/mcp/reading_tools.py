"""Tools that find and read pages."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from ai_memory.api.mcp.caller import ToolCaller
from ai_memory.api.mcp.tool import Arguments, Effect, InProject, InScope, also, tool
from ai_memory.common.json_object import Json
from ai_memory.projects.project import GLOBAL
from ai_memory.search.days import day_of
from ai_memory.search.hit import Hit
from ai_memory.search.query import MOST_HITS, Query
from ai_memory.search.source_paths import as_cited
from ai_memory.wiki import feedback, links
from ai_memory.wiki.page import Page, Tier
from ai_memory.wiki.wiki_like import WikiLike
from ai_memory_hooks.errors import NotFoundError, UserError

_MOST_RELATED = 30

Limit = Annotated[
    int,
    Field(ge=1, validation_alias=also("limit", "n", "top_k")),
    AfterValidator(lambda limit: min(limit, MOST_HITS)),
]


class NamedProject(Arguments):
    workspace: str | None = None
    project: str


class Search(InProject):
    query: str = Field(validation_alias=also("query", "q", "search"))
    limit: Limit = 10
    kind: str | None = Field(None, description="Such as decision, gotcha, rule or session.")
    tier: Tier | None = None
    tag: str | None = None
    path_prefix: str | None = None
    agent: str | None = None
    file: str | None = Field(None, description="A source file that the page cites.")
    since: str | None = Field(None, description="YYYY-MM-DD, or an age such as 7d.")
    until: str | None = Field(None, validation_alias=also("until", "as_of"))
    scopes: list[NamedProject] = Field([], max_length=25)
    everywhere: bool = Field(False, alias="global", description="Search all projects.")
    include_expired: bool = False
    pin_first: bool = False
    explain: bool = False


@tool(Effect.READS, recalls=True)
def memory_query(caller: ToolCaller, args: Search) -> Json:
    """Search earlier sessions, decisions and gotchas, by a question, identifier or error text."""
    projects = [caller.project(each.workspace, each.project) for each in args.scopes]
    scope: object = [project.scope for project in projects]
    if args.everywhere or (not projects and not args.project and caller.recalls_everywhere):
        projects, scope = [], "all projects"
    elif not projects:
        project = caller.project(args.workspace, args.project)
        projects, scope = [project, GLOBAL], project.scope
    filters = args.model_dump(
        include=Search.model_fields.keys() & Query.__dataclass_fields__.keys()
    )
    filters["since"] = day_of(args.since, "since", datetime.now())
    filters["until"] = day_of(args.until, "until", datetime.now())
    if args.file:
        own = [caller.place().worktree] if caller.own_project else []
        filters["file"] = as_cited(args.file, [*own, *caller.engine.projects.checkouts()])
    hits = caller.search(Query(text=args.query, projects=tuple(projects), **filters))
    return {"scope": scope, "hits": [_hit(hit, rank) for rank, hit in enumerate(hits, 1)]}


def _hit(hit: Hit, rank: int) -> Json:
    return {
        "id": f"{hit.workspace}/{hit.project}:{hit.path}",
        "path": hit.path,
        "title": hit.title,
        "snippet": hit.snippet,
        "rank": rank,
        "kind": hit.kind,
        "date": hit.date[:10],
        "workspace": hit.workspace,
        "project": hit.project,
        **({"flags": hit.flags} if hit.flags else {}),
    } | ({"explanation": asdict(hit.explanation)} if hit.explanation else {})


class Recent(InProject):
    limit: Limit = 10


@tool(Effect.READS, recalls=True)
def memory_recent(caller: ToolCaller, args: Recent) -> Json:
    """List the pages that changed last."""
    project = caller.project(args.workspace, args.project)
    caller.engine.recording.catch_up(project)
    pages = caller.engine.wiki.recent([project], args.limit)
    return {"scope": project.scope, "hits": [outline(page) for page in pages]}


def outline(page: Page, length: int = 200) -> Json:
    return {
        "path": page.path,
        "title": page.title,
        "kind": page.kind,
        "date": page.modified.date().isoformat(),
        "snippet": " ".join((page.summary or page.body)[: length * 2].split())[:length],
    }


class ReadPage(InScope):
    path: str | None = None
    query: str | None = Field(None, description="Instead of path: read the best match.")
    max_chars: int = Field(12_000, ge=1)
    offset: int = Field(0, ge=0, description="To read on after a truncated answer.")
    include_related: bool = Field(False, description="List pages linked to and from it.")
    related_depth: int = Field(1, ge=1, le=3)


@tool(Effect.READS, recalls=True)
def memory_read_page(caller: ToolCaller, args: ReadPage) -> Json:
    """Read one page."""
    caller.engine.recording.catch_up()
    page = _chosen_page(caller, args)
    caller.engine.upkeep.note_read(page, caller.author)
    end = args.offset + min(args.max_chars, 64_000)
    answer: Json = {
        "scope": page.project.scope,
        "path": page.path,
        "page_id": page.version,
        "title": page.title,
        "meta": page.meta,
        "body": page.body[args.offset : end],
        "truncated": end < len(page.body),
        "total_chars": len(page.body),
    }
    if flags := caller.engine.upkeep.flags(page):
        answer["flags"] = flags
    if page.warning:
        answer["warning"] = page.warning
    if doubts := feedback.doubts(caller.engine.folder, page):
        answer["doubts"] = [f"{each.signal} ({each.author}): {each.reason}" for each in doubts[-5:]]
    if args.include_related:
        related = _related(caller.engine.wiki, page, args.related_depth)
        answer["related"] = [outline(each) | each.project.scope for each in related]
    return answer


def _chosen_page(caller: ToolCaller, args: ReadPage) -> Page:
    wiki, project = caller.engine.wiki, args.target(caller)
    if args.path:
        # A search also finds the pages for all projects, so their paths must work here.
        if not wiki.exists(project, args.path) and wiki.exists(GLOBAL, args.path):
            project = GLOBAL
        return wiki.read(project, wiki.spelling(project, args.path))
    if not args.query:
        raise UserError("No page was named.", remedy="Give `path` or `query`.")
    for hit in caller.search(Query(text=args.query, projects=(project, GLOBAL), limit=1)):
        return wiki.read(*hit.key)
    raise NotFoundError(f"No page of {project} matches.", remedy="Try other words.")


def _related(wiki: WikiLike, start: Page, depth: int) -> list[Page]:
    """Links are followed to any depth, and backlinks, which cost a search, only to `start`."""
    resolver = links.Resolver(wiki)
    found = {(start.project, start.path): start}
    for step in range(depth):
        for page in list(found.values()):
            for place in resolver.linked(page):
                if place not in found and len(found) <= _MOST_RELATED and (to := wiki.find(*place)):
                    found[place] = to
        if step == 0:
            sources = links.backlinks(wiki, start.project, start.path)
            found |= {(page.project, page.path): page for page in sources[:_MOST_RELATED]}
    return list(found.values())[1:]


TOOLS = (memory_query, memory_read_page, memory_recent)
