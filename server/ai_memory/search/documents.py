"""The index's schema, and how a page becomes its documents: one for each section."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from tantivy import Document, SchemaBuilder

from ai_memory.search.facts import PageFacts
from ai_memory.search.passages import by_speaker, sections
from ai_memory.search.terms import term_text
from ai_memory.wiki.disk import address_of
from ai_memory.wiki.page import Page

# Raise this with any change to the schema, the terms or the sections: indexes then rebuild.
VERSION = 2

SCHEMA = (
    SchemaBuilder()
    .add_text_field("terms", stored=True, tokenizer_name="whitespace")
    .add_text_field("id", tokenizer_name="raw", index_option="basic")
    .add_text_field("stamp", tokenizer_name="raw", index_option="basic")
    .add_text_field("facet", tokenizer_name="raw", index_option="basic")
    .add_bytes_field("text", stored=True)
    .add_bytes_field("details", stored=True)
    .add_integer_field("page", fast=True)
    .add_integer_field("length", fast=True)
    .add_float_field("moment", fast=True)
    .add_float_field("expires", fast=True)
    .add_float_field("tie_break", fast=True)
    .build()
)


@dataclass
class Section:
    """A document as it comes back from the index."""

    address: str  # Of its page.
    facts: PageFacts
    number: int
    terms: str
    # Where each stretch of `terms` ends: the page's labels, then others' and own words in turn.
    ends: list[int]
    _document: Document

    @classmethod
    def of(cls, document: Document) -> "Section":
        address, facts, number, ends = json.loads(document["details"][0].decode())
        terms = document.get_first("terms") or ""
        return cls(address, PageFacts(**facts), number, terms, ends, document)

    @cached_property
    def text(self) -> str:
        return str(self._document["text"][0], "utf-8")


def documents(page: Page) -> Iterator[Document]:
    facts = PageFacts.of(page)
    address = address_of(page.project, page.path)
    name = page.path.rpartition("/")[2][:-3]
    labels = _labels([facts.title, page.summary, *page.aliases, *page.tags, *page.entities], name)
    files = term_text(_valid(" ".join(facts.source_files)))
    moment, checksum = facts.moment.timestamp(), zlib.crc32(address.encode())
    for number, text in enumerate(sections(page.body)):
        stretches = [labels, *map(term_text, by_speaker(text))]
        stretches = [stretch and stretch + "\n" for stretch in stretches]
        ends = list(accumulate(map(len, stretches)))
        document = Document()
        document.add_text("terms", "".join(stretches) + ("" if number else files))
        # Only the first value is read back. This one makes tantivy favour labels as ranking does.
        document.add_text("terms", labels)
        document.add_text("id", address)
        for facet in _facets(facts, first=not number):
            document.add_text("facet", _valid(facet))
        document.add_bytes("text", text.encode())
        details = json.dumps([address, vars(facts), number, ends], ensure_ascii=False)
        document.add_bytes("details", _valid(details).encode())
        document.add_integer("page", checksum)
        document.add_integer("length", ends[-1])
        document.add_float("moment", moment)
        if facts.expires is not None:
            document.add_float("expires", facts.expires)
        # Equal scores would otherwise come in the order of indexing, which a rebuild changes.
        document.add_float("tie_break", moment / 2e9 + checksum / 2**32 / 1e3)
        if not number:
            document.add_text("stamp", f"{page.mtime_ns} {len(page.content)} {address}")
        yield document


def facet(name: str, value: object) -> str:
    return f"{name}:{value}" if name == "project" else f"{name}:{value}".casefold()


def file_facet(path: str) -> str:
    return facet("file", path.replace("\\", "/").removeprefix("./").strip("/"))


def _labels(labels: list[str], name: str) -> str:
    """A file's name most often repeats the title, and should not double its weight."""
    text = term_text(_valid(" ".join(labels)))
    fresh = [term for term in term_text(name).split() if f" {term} " not in text]
    return f"{text} {' '.join(fresh)} "


def _facets(facts: PageFacts, *, first: bool) -> Iterator[str]:
    yield facet("project", facts.project)
    yield facet("kind", facts.kind)
    yield facet("tier", facts.tier)
    if first:
        yield facet("section", "first")
    if facts.pinned:
        yield facet("pinned", True)
    if facts.agent:
        yield facet("agent", facts.agent)
    for tag in facts.tags:
        # As in Obsidian, `infra` also finds `infra/messaging`.
        for nested in accumulate(tag.split("/")[:32], "{}/{}".format):
            yield facet("tag", nested)
    for path in facts.source_files:
        # A file is found by its last steps, or by any folder above it.
        steps = path.replace("\\", "/").split("/")[-32:]
        for cut in range(len(steps)):
            yield file_facet("/".join(steps[cut:]))
            yield file_facet("/".join(steps[:cut]))


def _valid(text: str) -> str:
    """An escape in front matter can spell half a surrogate pair, which tantivy refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()
