"""Puts captured text into Markdown so that it stays text."""

import re
from collections.abc import Sequence

from ai_memory.common.text import one_line

# Inert already: a closed fence, a code span within a line, or an escaped character.
_INERT = (
    r"^( {0,2})(`{3,})[^`\n]*\n(?:\1(?! *\2).*\n|\n)*\1\2$"
    r"|(`++)[^\n]{1,2000}?(?<!`)\3(?!`)|\\."
)
_MARKUP = r"`+|~~~|<(?=[A-Za-z/!?])|\[(?=\[)|\](?=[(:])|%(?=%)|(?<=^> )#"


def escaped(text: str, *, headings: bool = False) -> str:
    """Disarm HTML, links, images, embeds, stray fences and Obsidian's comments."""
    markup = _MARKUP
    if headings:
        markup += "|^#"
    # The lookahead passes quickly over the characters that begin neither.
    pattern = rf"(?m)(?=^|[`\\~<\[\]%#])(?:{_INERT}|(?P<mark>{markup}))"
    return re.sub(
        pattern, lambda found: _disarmed(found["mark"]) if found["mark"] else found[0], text
    )


def _disarmed(mark: str) -> str:
    if mark in "[]%":  # The first of two characters. Escaping the second breaks the pair.
        return mark + "\\"
    return "&lt;" if mark == "<" else "".join(f"\\{char}" for char in mark)


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def code(text: str) -> str:
    text = " ".join(text.splitlines())
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}"


def fenced(lines: Sequence[str], indent: str = "") -> str:
    fence = "`" * max(3, _longest_ticks("\n".join(lines)) + 1)
    return "\n".join(indent + line for line in (fence, *lines, fence))


def code_list(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(code(one_line(name, 120)) for name in names[:most]) + more


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def inline(text: str, limit: int = 400) -> str:
    """On one line, to stand within a sentence or a list item."""
    return escaped(one_line(text, limit))
