"""Parses and checks a marker's text. Imported only when the text is new."""

import json
import tomllib
from typing import Any

from ai_memory_hooks.capture.globs import fault_in_patterns


def parse_marker(text: str) -> tuple[dict[str, Any], str | None]:
    """The values, and what is wrong with them, with its line."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        last_line = f"at line {len(text.rstrip().splitlines())}, its end"
        return {}, str(error).replace("at end of document", last_line)
    # Through JSON, so that the values are the same when they come from the cache.
    values = _fold_keys(json.loads(json.dumps(document, default=str)))
    for key in ("workspace", "project", "identity", "server"):
        if not isinstance(values.get(key, ""), str):
            return {}, f"{key} must be a string{_place(text, key)}"
    other_tables = [t for name, t in values.items() if name != "capture" and isinstance(t, dict)]
    if any("ignore_paths" in table for table in (values, *other_tables)):
        return values, f"ignore_paths belongs under [capture]{_place(text, 'ignore_paths')}"
    capture = values.get("capture", {})
    if not isinstance(capture, dict):
        return values, f"capture must be a table{_place(text, 'capture')}"
    for key in capture.keys() - {"ignore_paths"}:
        return values, f"[capture] has no key {key!r}{_place(text, key)}"
    if fault := fault_in_patterns(capture.get("ignore_paths", [])):
        culprit, reason = fault
        return values, f"{reason}{_place(text, culprit) or _place(text, 'ignore_paths')}"
    return values, None


def _fold_keys(table: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """Lower-case table names and their keys. Deeper keys are the user's paths."""
    folded = {}
    for key, value in table.items():
        if isinstance(value, dict) and depth > 1:
            value = _fold_keys(value, depth - 1)
        folded[key.lower()] = value
    return folded


def _place(text: str, word: str) -> str:
    for number, line in enumerate(text.splitlines(), 1):
        if word and word.lower() in line.lower() and not line.lstrip().startswith("#"):
            return f" (at line {number})"
    return ""
