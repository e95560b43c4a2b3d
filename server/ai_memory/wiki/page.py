"""One page as it reads: however it was saved, and whatever is wrong with its front matter."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, get_args

from ai_memory.common.json_object import Json
from ai_memory.projects.project import Project
from ai_memory.wiki import front_matter, headings, lists, markdown
from ai_memory_hooks.errors import TooLargeError

MAX_PAGE_BYTES = 1024 * 1024
VERSION_LENGTH = 16
NOT_UTF8 = "it is not saved as UTF-8, so some characters are unreadable"
Tier = Literal["working", "episodic", "semantic", "procedural"]
TIERS = get_args(Tier)

_KIND_OF_FOLDER = {
    "sessions": "session",
    "handoffs": "handoff",
    "decisions": "decision",
    "gotchas": "gotcha",
    "procedures": "procedure",
    "concepts": "concept",
    "runbooks": "runbook",
    "_rules": "rule",
    "_slots": "slot",
}


@dataclass(frozen=True)
class RedactedLine:
    line: int  # In the saved file, from 1.
    text: str  # As it was saved.


@dataclass(frozen=True)
class Page:
    project: Project
    path: str  # Relative to the project's folder, with forward slashes.
    meta: Json
    body: str
    content: bytes  # The whole file.
    mtime_ns: int = 0
    warning: str | None = None
    # Only on the page that a write or a patch returns.
    redacted: tuple[RedactedLine, ...] = field(default=(), compare=False)

    @classmethod
    def parse(cls, project: Project, path: str, content: bytes, mtime_ns: int = 0) -> "Page":
        """Never fails: what cannot be read is named in `warning`."""
        text = decode(content)
        parts = front_matter.split(text)
        garbled = "\ufffd" in text and text.count("\ufffd") > content.count("\ufffd".encode())
        warning = NOT_UTF8 if garbled else parts.warning
        return cls(project, path, parts.meta, parts.body, content, mtime_ns, warning)

    def get(self, key: str) -> Any:
        """A front matter value by its lower-case key, in whichever case it was typed."""
        return self._lowered_meta.get(key)

    @cached_property
    def _lowered_meta(self) -> Json:
        return {key.lower(): value for key, value in self.meta.items()}

    @cached_property
    def version(self) -> str:
        return version_of(self.content)

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(self.mtime_ns / 1e9, UTC)

    @cached_property
    def title(self) -> str:
        title = _line(self.get("title")) or headings.title(self.body)
        return title[:300] or self.path.rpartition("/")[2][:-3]

    @property
    def kind(self) -> str:
        folder = self.path.partition("/")[0].lower()
        return _line(self.get("kind")).lower() or _KIND_OF_FOLDER.get(folder, "note")

    @property
    def tier(self) -> str:
        tier = _line(self.get("tier")).lower()
        if tier in TIERS:
            return tier
        return "episodic" if self.kind in ("session", "handoff") else "semantic"

    @property
    def pinned(self) -> bool:
        stated = _line(self.get("pinned")).lower() in ("true", "yes", "on", "1")
        return stated or self.path.startswith("_slots/")

    @property
    def summary(self) -> str:
        return _line(self.get("summary") or self.get("description") or self.get("abstract"))

    @cached_property
    def tags(self) -> tuple[str, ...]:
        tags = _items(self.get("tags") or self.get("tag"), r"[,;，、\s]")
        tags += markdown.tags(self.body)
        return tuple(dict.fromkeys(filter(None, (tag.lstrip("#") for tag in tags))))

    @property
    def aliases(self) -> tuple[str, ...]:
        """Obsidian's other names for a page."""
        return tuple(_items(self.get("aliases") or self.get("alias"), "[,，、]"))

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(entity.lower() for entity in _items(self.get("entities"), "[,;，、]"))

    @cached_property
    def links(self) -> tuple[str, ...]:
        """Targets as written, from the body and from `relations`. `wiki.links` resolves them."""
        targets = list(markdown.link_targets(self.body))
        if isinstance(relations := self.get("relations"), dict):
            for related in relations.values():
                for target in _items(related, ","):
                    targets += markdown.link_targets(target) or [target]
        return tuple(dict.fromkeys(targets))


def check_size(path: str, size: int) -> None:
    if size > MAX_PAGE_BYTES:
        raise TooLargeError(
            f"{path[:200]} would be over the limit of 1 MiB ({MAX_PAGE_BYTES:,} bytes) a page.",
            remedy="Split it into several pages. Nothing was written.",
        )


def decode(content: bytes) -> str:
    text = content.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def blob_id(content: bytes) -> str:
    """The name that git gives to this content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def version_of(content: bytes) -> str:
    return blob_id(content)[:VERSION_LENGTH]


def _line(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_line, value))
    return "" if value is None else " ".join(str(value).split())


def _items(value: object, separator: str) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str) and lists.is_bracketed(value):
        value = lists.items_of(value)
    items = value if isinstance(value, list) else re.split(separator, str(value))
    return [line for item in items if (line := _line(item))]
