"""Pages from what people wrote in the repository: docs, decision records and rules for agents."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.markup import as_markdown, split_title
from ai_memory.bootstrap.new_page import NewPage
from ai_memory.bootstrap.rule_files import COPY_OF, RuleReaders, is_rules_file, only_imports
from ai_memory.common.names import is_plain, slug
from ai_memory.common.quoting import code
from ai_memory.wiki import front_matter
from ai_memory.wiki.markdown import link_targets
from ai_memory.wiki.relinking import relink_markdown
from ai_memory_hooks.agents import agent_name

MAX_DOCUMENTS = 300
_PROSE = re.compile(r"(?i)\.(md|mdx|markdown|rst)$")
_DECISION = re.compile(r"(?i)(^|/)(adrs?|decisions?|decision-records)/")
_NOT_A_DECISION = re.compile(r"(?i)/(readme|index|(\d+[-_])?(adr[-_])?template)\.\w+$|/templates?/")
_DOCUMENT = re.compile(r"(?i)docs?/|documentation/|(architecture|design|development|hacking)\.")
_CONTRIBUTING = re.compile(r"(?i)(\.github/|docs/)?contributing\.")
_NOT_WORTH_A_PAGE = re.compile(
    r"(?i)(^|/)((change(s|logs?)|history|licen[cs]es?(-\w+)?|authors)[./]|_\w+/)"
)
_STATUS = re.compile(r"(?im)^(?:#+ *status\s+|[-* ]*status\W+)(\w+)")


def document_pages(checkout: CheckoutReader) -> list[NewPage]:
    places = {path: place for path in checkout.files if (place := _place_of(path))}
    # Rules and decisions first, then the docs nearest the top.
    wanted = sorted(places, key=lambda p: (places[p].startswith("docs/"), p.count("/"), p))
    if left_out := wanted[MAX_DOCUMENTS:]:
        checkout.warnings.append(
            f"{len(left_out)} documents are past the limit of {MAX_DOCUMENTS}, and were left out."
        )
    # Of rules files with one text, the page is made from one that is no link.
    wanted = sorted(wanted[:MAX_DOCUMENTS], key=lambda path: (checkout.root / path).is_symlink())
    texts: dict[str, str] = {}
    kept: dict[str, str] = {}
    for path in wanted:
        text = _markdown_of(checkout, path)
        is_repeated = is_rules_file(path) and text in map(texts.get, filter(is_rules_file, kept))
        if _says_something(path, places[path], text) and not is_repeated:
            is_taken = places[path] in kept.values()
            kept[path] = f"{places[path][:-3]}-{slug(path)}.md" if is_taken else places[path]
            texts[path] = text
    readers = RuleReaders(checkout)
    return [_page(path, texts[path], kept, readers) for path in kept]


def rules_page(
    checkout: CheckoutReader,
    readers: RuleReaders,
    path: str,
    place: str,
    exists: Callable[[str], bool],
) -> NewPage | None:
    """One rules file's page, with no look at the rest of the checkout, and so with no git."""
    text = _markdown_of(checkout, path)
    if not _says_something(path, place, text):
        return None
    places = {}
    for target in link_targets(text):
        linked = _linked_from(path, target)
        if is_plain(linked) and (page := _place_of(linked)) and exists(page):
            places[linked] = page
    return _page(path, text, places | {path: place}, readers)


def note_pages(checkout: CheckoutReader, notes: dict[str, str]) -> Iterator[NewPage]:
    """From the notes that agents keep for themselves: each file, with its agent."""
    for file, agent in notes.items():
        parts = front_matter.split("" if checkout.ignores(file) else _read(checkout, file))
        heading, body = split_title(parts.body.strip())
        name = Path(file).stem
        if body:
            title = str(parts.meta.get("name") or heading or name)
            origin = f"A note that {agent_name(agent)} kept for itself, and nobody has checked."
            meta: dict[str, object] = {"agent": agent}
            if summary := parts.meta.get("description"):
                meta["summary"] = str(summary)
            body = relink_markdown(body, lambda target: f"{slug(Path(target).stem)}.md")
            yield NewPage(f"notes/{agent}/{slug(name)}.md", title, f"{origin}\n\n{body}", (), meta)


def with_links_to_pages(text: str, source: str, page: str, places: dict[str, str]) -> str:
    """A link to a file that has no page would lead nowhere, so only its text is kept."""

    def moved(target: str) -> str:
        linked = _linked_from(source, target)
        folder = posixpath.dirname(page)
        return posixpath.relpath(places[linked], folder) if linked in places else ""

    return relink_markdown(text, moved)


def _read(checkout: CheckoutReader, file: str) -> str:
    return checkout.read(Path(file), file) if Path(file).is_file() else ""


def _linked_from(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target)).lstrip("/")


def _markdown_of(checkout: CheckoutReader, path: str) -> str:
    text = checkout.rules_text(path) if is_rules_file(path) else checkout.text(path)
    return as_markdown(path, text)


def _says_something(path: str, place: str, text: str) -> bool:
    """However briefly. A decision's title alone may be the whole decision."""
    if is_rules_file(path):
        return not only_imports(split_title(text)[1])
    return bool(text if place.startswith("decisions/") else split_title(text)[1])


def _place_of(path: str) -> str | None:
    *folders, name = posixpath.splitext(path)[0].split("/")
    if is_rules_file(path):
        return f"_rules/{slug(name)}.md"
    if not _PROSE.search(path) or _NOT_WORTH_A_PAGE.search(path):
        return None
    if _DECISION.search(path) and not _NOT_A_DECISION.search(path):
        return f"decisions/{slug(name)}.md"
    if _CONTRIBUTING.match(path):
        return "procedures/contributing.md"
    if _DOCUMENT.match(path):
        return "/".join(["docs", *map(slug, folders[1:][-1:]), f"{slug(name)}.md"])
    return None


def _page(path: str, text: str, places: dict[str, str], readers: RuleReaders) -> NewPage:
    heading, body = split_title(with_links_to_pages(text, path, places[path], places))
    name = posixpath.splitext(posixpath.basename(path))[0]
    title = heading or name.replace("-", " ").replace("_", " ").capitalize()
    meta: dict[str, object] = {}
    if is_rules_file(path):
        meta = {"read_by": readers.of(path), COPY_OF: readers.digest_of(path)}
        return NewPage(places[path], f"Rules from {path}", body, (path,), meta)
    if places[path].startswith("decisions/") and (status := _STATUS.search(body)):
        meta = {"status": status[1].lower()}
    return NewPage(places[path], title, f"From {code(path)}.\n\n{body}", (path,), meta)
