"""Pages from what people wrote in the repository: docs, decision records and rules for agents."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.markup import as_markdown, split_title
from ai_memory.bootstrap.new_page import NewPage
from ai_memory.quoting import code
from ai_memory.wiki import front_matter
from ai_memory.wiki.names import slug
from ai_memory.wiki.relinking import relink_markdown
from ai_memory_hooks.agents import agent_name

MAX_DOCUMENTS = 300
_MIN_WORDS = 12
_PROSE = re.compile(r"(?i)\.(md|mdx|markdown|rst)$")
_DECISION = re.compile(r"(?i)(^|/)(adrs?|decisions?|decision-records)/(?!readme|index|.*template)")
_DOCUMENT = re.compile(r"(?i)docs?/|documentation/|(architecture|design|development|hacking)\.")
_CONTRIBUTING = re.compile(r"(?i)(\.github/|docs/)?contributing\.")
_NOT_WORTH_A_PAGE = re.compile(r"(?i)(^|/)(change(s|log)|history|licen[cs]e|authors|_\w+/)")
_STATUS = re.compile(r"(?im)^(?:#+ *status\s+|[-* ]*status\W+)(\w+)")
# Each rules file, with the agents that read it by themselves and need no briefing on it.
_RULES = {
    r"AGENTS\.md": ["codex", "copilot-cli", "cursor", "open-code", "pi", "vscode-copilot"],
    r"(\.claude/)?CLAUDE\.md|\.claude/rules/.*\.md": ["claude-code"],
    r"GEMINI\.md": ["gemini-cli"],
    r"QWEN\.md": ["qwen-code"],
    r"\.github/copilot-instructions\.md": ["copilot-cli", "vscode-copilot"],
    r"\.cursorrules|\.cursor/rules/.*\.mdc?": ["cursor"],
    r"\.clinerules(/.*\.md)?": ["cline"],
    r"\.windsurfrules|CONVENTIONS\.md": ["other"],
}


def document_pages(checkout: CheckoutReader) -> list[NewPage]:
    places = {path: place for path in checkout.files if (place := _place_of(path))}
    # Rules and decisions first, then the docs nearest the top.
    wanted = sorted(places, key=lambda p: (places[p].startswith("docs/"), p.count("/"), p))
    if left_out := wanted[MAX_DOCUMENTS:]:
        checkout.warnings.append(
            f"{len(left_out)} documents are past the limit of {MAX_DOCUMENTS}, and were left out."
        )
    texts = {path: as_markdown(path, checkout.text(path)) for path in wanted[:MAX_DOCUMENTS]}
    kept: dict[str, str] = {}
    for path, text in texts.items():
        if len(text.split()) >= (2 if _readers(path) else _MIN_WORDS):
            is_taken = places[path] in kept.values()
            kept[path] = f"{places[path][:-3]}-{slug(path)}.md" if is_taken else places[path]
    return [_page(path, texts[path], kept) for path in kept]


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
        linked = posixpath.normpath(posixpath.join(posixpath.dirname(source), target)).lstrip("/")
        folder = posixpath.dirname(page)
        return posixpath.relpath(places[linked], folder) if linked in places else ""

    return relink_markdown(text, moved)


def _read(checkout: CheckoutReader, file: str) -> str:
    return checkout.read(Path(file), file) if Path(file).is_file() else ""


def _readers(path: str) -> list[str]:
    return next((agents for name, agents in _RULES.items() if re.fullmatch(name, path)), [])


def _place_of(path: str) -> str | None:
    *folders, name = posixpath.splitext(path)[0].split("/")
    if _readers(path):
        return f"_rules/{slug(name)}.md"
    if not _PROSE.search(path) or _NOT_WORTH_A_PAGE.search(path):
        return None
    if _DECISION.search(path):
        return f"decisions/{slug(name)}.md"
    if _CONTRIBUTING.match(path):
        return "procedures/contributing.md"
    if _DOCUMENT.match(path):
        return "/".join(["docs", *map(slug, folders[1:][-1:]), f"{slug(name)}.md"])
    return None


def _page(path: str, text: str, places: dict[str, str]) -> NewPage:
    heading, body = split_title(with_links_to_pages(text, path, places[path], places))
    name = posixpath.splitext(posixpath.basename(path))[0]
    title = heading or name.replace("-", " ").replace("_", " ").capitalize()
    meta: dict[str, object] = {}
    if readers := _readers(path):
        title, meta = f"Rules from {path}", {"read_by": readers}
    elif places[path].startswith("decisions/") and (status := _STATUS.search(body)):
        meta = {"status": status[1].lower()}
    body = body if readers else f"From {code(path)}.\n\n{body}"
    return NewPage(places[path], title, body, (path,), meta)
