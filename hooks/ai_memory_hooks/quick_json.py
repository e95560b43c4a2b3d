"""JSON through the C scanner alone. `import json` brings `re`, which doubles a hook's time.

That scanner is private to Python. Wherever it is missing or fails, `json` does the work.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

try:
    from _json import encode_basestring_ascii as _quote

    if _quote("é") != '"\\u00e9"':
        raise ImportError("it quotes in another way")
except Exception:
    from json import dumps as _quote


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> "dict[str, Any]":
    """Read one JSON object, after at most one byte-order mark."""
    text = text.removeprefix("\ufeff").strip()
    try:
        from _json import make_scanner

        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
        if end == len(text) and isinstance(value, dict):
            return value
    except Exception:
        pass  # Only `json` can tell bad text from a scanner that has changed.
    return _loads_slowly(text)


def dumps(value: object) -> str:
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    return "null" if value is None else str(value).lower()


def _loads_slowly(text: str) -> "dict[str, Any]":
    import json

    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON at line {error.lineno}") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value
