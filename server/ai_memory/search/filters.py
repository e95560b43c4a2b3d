"""Turns a query's scope and filters into tantivy queries."""

import time
from datetime import date, datetime, timedelta

import tantivy
from tantivy import FieldType, Occur

from ai_memory.projects.project import Project
from ai_memory.search.documents import SCHEMA, facet, file_facet
from ai_memory.search.query import Query

Clause = tuple[Occur, tantivy.Query]


def having(value: str) -> tantivy.Query:
    return tantivy.Query.term_query(SCHEMA, "facet", value, "basic")


def required(*choices: tantivy.Query) -> Clause:
    """One of the choices must match. It adds nothing to the score."""
    either = tantivy.Query.boolean_query([(Occur.Should, choice) for choice in choices])
    return Occur.Must, tantivy.Query.const_score_query(either, 0)


def within(projects: tuple[Project, ...]) -> list[Clause]:
    return [required(*(having(facet("project", p)) for p in projects))] if projects else []


def dated(first: date | None, last: date | None) -> tantivy.Query:
    start = _midnight(first or date.min)
    end = _midnight(min(last or date.max, date.max - timedelta(1)) + timedelta(1))
    return tantivy.Query.range_query(
        SCHEMA, "moment", FieldType.Float, start, end, include_upper=False
    )


def clauses(query: Query) -> list[Clause]:
    """Everything but the scope."""
    tag = query.tag and query.tag.lstrip("#")
    named = {"kind": query.kind, "tier": query.tier, "tag": tag, "agent": query.agent}
    found = [required(having(facet(name, value))) for name, value in named.items() if value]
    if query.file:
        found.append(required(having(file_facet(query.file))))
    if query.since or query.until:
        found.append(required(dated(query.since, query.until)))
    if prefix := (query.path_prefix or "").replace("\\", "/").removeprefix("./"):
        literal = "".join(f"\\x{{{ord(character):x}}}" for character in prefix[:200])
        found.append(required(tantivy.Query.regex_query(SCHEMA, "id", f"[^/]+/[^/]+/{literal}.*")))
    # A handoff repeats what its session's page says.
    if not query.kind and not prefix.startswith("handoffs"):
        found.append((Occur.MustNot, having(facet("kind", "handoff"))))
    if not query.include_expired:
        expired = tantivy.Query.range_query(SCHEMA, "expires", FieldType.Float, 0.0, time.time())
        found.append((Occur.MustNot, expired))
    return found


def _midnight(day: date) -> float:
    # Windows has no local time outside these years, and no page is dated there.
    day = max(date(1970, 6, 1), min(day, date(3000, 6, 1)))
    return datetime(day.year, day.month, day.day).timestamp()
