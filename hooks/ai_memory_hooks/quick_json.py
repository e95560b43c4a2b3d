"""JSON through the C scanner alone. `import json` brings `re`, which doubles a hook's time."""

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> "dict[str, Any]":
    """Read one JSON object, after at most one byte-order mark."""
    text = text.removeprefix("\ufeff").strip()
    try:
        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    except Exception as error:  # Without `json` loaded, the scanner's error types vary.
        raise ValueError("not valid JSON") from error
    if end != len(text) or not isinstance(value, dict):
        raise ValueError("not one JSON object")
    return value


def dumps(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    return "null" if value is None else str(value).lower()
