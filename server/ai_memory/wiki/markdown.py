"""The few things that pages need from Markdown, found without building a syntax tree."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

WIKILINK = re.compile(r"\[\[([^\[\]|\n]{1,300}?)(?:\\?\|([^\[\]\n]{0,300}))?\]\]")
_LINK = re.compile(r"\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))(?: \"[^\"\n]{0,200}\")?\)")
_FENCE_OR_HEADING = re.compile(r"^(?:[ \t]*(`{3,}|~{3,})(.*)|(#{1,6})[ \t]+(.*))", re.M)
FENCED = r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)"  # A block of code, under `re.M`.
_CODE = re.compile(rf"{FENCED}|`[^`\n]*`", re.M)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


def headings(body: str) -> Iterator[Heading]:
    """In order, leaving out the comments in fenced code that look like headings."""
    open_fence = ""
    for match in _FENCE_OR_HEADING.finditer(body):
        fence, after_fence, hashes, text = match.groups()
        if open_fence:
            if fence and fence.startswith(open_fence) and not after_fence.strip():
                open_fence = ""
        elif fence:
            open_fence = "" if "`" in after_fence else fence
        else:
            words, _, last = text.strip().rpartition(" ")
            text = text if last.strip("#") else words
            yield Heading(len(hashes), text.strip(), match.start(), match.end())


def link_targets(text: str) -> tuple[str, ...]:
    """What wikilinks and relative Markdown links point at, without alias or heading."""
    if "[[" not in text and "](" not in text:
        return ()
    prose = _CODE.sub(" ", text)
    targets = [match[1].partition("#")[0].strip() for match in WIKILINK.finditer(prose)]
    targets += (relative_target(match[1] or match[2]) for match in _LINK.finditer(prose))
    return tuple(dict.fromkeys(filter(None, targets)))


def relative_target(address: str) -> str:
    """The file that a Markdown link names; empty for a URL or a place in the same page."""
    return "" if _URL.match(address) else unquote(address.partition("#")[0])
