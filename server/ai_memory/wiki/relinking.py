"""Rewrites the links in Markdown, and leaves every other character as it is."""

import re
from collections.abc import Callable
from urllib.parse import quote

from ai_memory.wiki.markdown import FENCED, WIKILINK, relative_target

_CODE = re.compile(rf"{FENCED}|(?<!\[)`[^`\n]*`(?!\])", re.M)
_LINK = re.compile(
    r"\[([^\[\]\n]{0,300})\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))( \"[^\"\n]{0,200}\")?\)"
)

# Given a link's target, its new one. None leaves the link alone.
Mover = Callable[[str], str | None]


def outside_code(text: str, change: Callable[[str], str]) -> str:
    pieces, end = [], 0
    for found in _CODE.finditer(text):
        pieces += [change(text[end : found.start()]), found[0]]
        end = found.end()
    return "".join([*pieces, change(text[end:])])


def relink_markdown(text: str, move: Mover) -> str:
    """Relative links. An empty new target leaves only the link's text."""

    def rewritten(link: re.Match[str]) -> str:
        label, address = link[1], link[2] or link[3]
        target = relative_target(address)
        if not target or (moved := move(target)) is None or moved == target:
            return link[0]
        fragment = "".join(address.partition("#")[1:])
        return f"[{label}]({quote(moved)}{fragment}{link[4] or ''})" if moved else label

    return outside_code(text, lambda prose: _LINK.sub(rewritten, prose))


def relink_wikilinks(text: str, move: Mover) -> str:
    def rewritten(link: re.Match[str]) -> str:
        target = link[1].partition("#")[0]
        moved = move(target.strip())
        return f"[[{moved}{link[0][2 + len(target) :]}" if moved else link[0]

    return outside_code(text, lambda prose: WIKILINK.sub(rewritten, prose))
