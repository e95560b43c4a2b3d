"""Reads a list that was given as one string: `a, b`, `["a", "b"]` or `[a, b]`."""

import json
import re

# A comma inside braces belongs to a pattern, as in `*.{ts,tsx}`.
_COMMA = re.compile(r",(?![^{}]{0,100}\})")


def is_bracketed(text: str) -> bool:
    """Two brackets open a wikilink."""
    text = text.strip()
    return text.startswith("[") and text.endswith("]") and not text.startswith("[[")


def items_of(text: str) -> list[str]:
    if not is_bracketed(text):
        items = _COMMA.split(text)
    else:
        try:
            items = [str(item) for item in json.loads(text)]
        except (ValueError, RecursionError):
            items = [item.strip().strip("\"'") for item in _COMMA.split(text.strip()[1:-1])]
    return [item.strip() for item in items if item.strip()]
