"""A page's headings and sections, as a Markdown parser sees them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_HASH_HEADING = re.compile(r"^(#{1,6})[^\S\n]+(.*)", re.M)
_COULD_BE_A_TITLE = re.compile(r"^ {0,3}(?:#\s|=+[ \t]*$)", re.M)
# Some keyboards type these after `#`. They look like a space, but the parser sees no heading.
_OTHER_SPACE = re.compile(r"(?<=#)[\xa0\u3000]")
_HTML_HEADING = re.compile(r"^<h([1-6])\b[^>\n]*>(.*)</h\1>[ \t]*$", re.M | re.I)
# At the margin, and neither an item of a list, a quote, a table's row nor a tag.
_UNDERLINED = re.compile(r"^(?![\s>#<]|[*+-]\s|\d+[.)]\s)([^|\n]+)\n(={3,}|-{3,})[ \t]*$", re.M)
# With no blank line between, the parser takes a heading below one of these for more of it.
_RUNNING_ON = ("bullet_list_open", "ordered_list_open", "blockquote_open", "table_open")
_FORMULA = re.compile(r"^\$\$\n(?:.+\n){1,200}?\$\$$", re.M)
# HTML whose content is not Markdown, and what ends each.
_RAW_HTML = {"<!--": "-->", "<pre": "</pre>", "<script": "</script>", "<style": "</style>"}


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int  # Of its last line, before the line break.


def headings(body: str) -> Iterator[Heading]:
    """In order. One inside a quote, a list, code or a comment starts no section."""
    line_starts = [0, *accumulate(len(line) + 1 for line in body.split("\n"))]
    # A formula's `=` on a line of its own underlines nothing.
    masked = _FORMULA.sub(lambda formula: formula[0].replace("=", "x"), body)
    tokens = _parser().parse(_OTHER_SPACE.sub(" ", masked))
    for number, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        if token.type == "heading_open":
            text = tokens[number + 1].content.replace("\n", " ")
            yield Heading(int(token.tag[1]), text, start, end)
        elif token.type == "html_block" and not _end_of_raw_html(token):
            # To the parser, a heading right below `</details>` is HTML. To its author it is not.
            yield from _headings_among_html(body, start, end)
        elif token.type in _RUNNING_ON:
            # The underline may be the line after the block.
            limit = line_starts[min(token.map[1] + 1, len(line_starts) - 1)]
            yield from map(_underlined_heading, _UNDERLINED.finditer(body, start, limit))


def title(body: str) -> str:
    """The first heading of the top level. Most pages open with it, and need no parser."""
    if body.startswith("# ") and (opening := _HASH_HEADING.match(body)):
        return _hash_heading(opening).text
    if not _COULD_BE_A_TITLE.search(body):
        return ""
    return next((heading.text for heading in headings(body) if heading.level == 1), "")


def unclosed_block_over_headings(text: str) -> str | None:
    """The first line of a code fence or comment that never ends, and so hides later headings."""
    tokens = _parser().parse(text)
    last = tokens[-1] if tokens else None
    if not last or not last.map or not _HASH_HEADING.search(last.content):
        return None
    lines = text.split("\n")[last.map[0] : last.map[1]]
    if last.type == "fence":
        is_closed = lines[-1].strip().startswith(last.markup)
    else:
        is_closed = _end_of_raw_html(last) in last.content.lower()
    return None if is_closed else lines[0].strip()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Slow to import, and the CLI seldom needs it.

    # Without tables, a rule below one would make a heading of it.
    return MarkdownIt("commonmark").enable("table").disable("inline")


def _end_of_raw_html(token: "Token") -> str:
    start = token.content.lstrip()[:10].lower()
    return next((end for opening, end in _RAW_HTML.items() if start.startswith(opening)), "")


def _headings_among_html(body: str, start: int, end: int) -> list[Heading]:
    found = [
        *map(_hash_heading, _HASH_HEADING.finditer(body, start, end)),
        *map(_underlined_heading, _UNDERLINED.finditer(body, start, end)),
        *map(_html_heading, _HTML_HEADING.finditer(body, start, end)),
    ]
    return sorted(found, key=lambda heading: heading.start)


def _underlined_heading(match: re.Match[str]) -> Heading:
    level = 1 if match[2].startswith("=") else 2
    return Heading(level, match[1].strip(), match.start(), match.end())


def _html_heading(match: re.Match[str]) -> Heading:
    return Heading(int(match[1]), match[2].strip(), match.start(), match.end())


def _hash_heading(match: re.Match[str]) -> Heading:
    words, _, last = match[2].strip().rpartition(" ")
    text = match[2] if last.strip("#") else words
    return Heading(len(match[1]), text.strip(), match.start(), match.end())
