"""Reads the YAML at the top of a page into plain values: what JSON can hold."""

import re
from typing import Any, NamedTuple

from ai_memory.common.json_object import Json
from ai_memory.wiki import templates

MAX_LENGTH = 32_000
# Aliases let a few lines stand for billions of values.
_MAX_VALUES = 20_000

_OPENING = re.compile(r"\s*?^---[ \t]*\n", re.M)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?[0-9]{1,9}\.[0-9]{1,6}")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
# To YAML `tags: #a #b` is a comment, but not to whoever typed it.
_HASHTAGS = re.compile(r"^(tags): +(#\w.*)", re.M | re.I)

_LINE = re.compile(r"( {0,40})(- )?(?:([A-Za-z_][\w-]{0,99}):(?: +|$))?(.*)")
_SCALAR = re.compile(
    r"""'((?:[^']|'')*)'|"[^"\\]*"|((?:[\w/(+]|\.[\w/])(?:[^:#]|:(?=[^ ])|(?<! )#)*)"""
)
_FLOW_LIST = re.compile(r"\[([\w ,./-]*)\]")


_Row = tuple[int, str | None, str]  # Depth, key (None for a list's item) and value.


class Parts(NamedTuple):
    yaml: str
    meta: Json
    body: str
    warning: str | None = None


class _InvalidError(Exception):
    pass


def split(text: str) -> Parts:
    """Front matter that cannot be read stays in the body, so that none of the text is lost."""
    opening = _OPENING.match(text)
    if not opening:
        return Parts("", {}, text)
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        return Parts("", {}, text, "its front matter has no closing `---` line")
    yaml = text[opening.end() : closing.start()]
    if len(yaml) > MAX_LENGTH:
        return Parts("", {}, text, f"its front matter is over {MAX_LENGTH:,} characters")
    try:
        meta = _read_simple(yaml)
    except _InvalidError:
        try:
            meta = _read_any(yaml)
        except _InvalidError as error:
            return Parts("", {}, text, f"its front matter {error}")
    if "#" in yaml and (hashtags := _HASHTAGS.search(yaml)) and meta.get(hashtags[1]) is None:
        meta[hashtags[1]] = hashtags[2]
    return Parts(yaml, meta, text[closing.end() :].lstrip("\n"))


def _typed(plain: str) -> object:
    """Dates, `3.10` and `007` stay as they were written."""
    if plain.lower() in _CONSTANTS:
        return _CONSTANTS[plain.lower()]
    if _INTEGER.fullmatch(plain):
        return int(plain)
    if _DECIMAL.fullmatch(plain) and str(float(plain)) == plain:
        return float(plain)
    return plain


def _whole(quoted: str) -> str:
    """Scripts write an emoji as a pair of `\\u` escapes, which the parser leaves as two halves."""
    return quoted.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _read_simple(yaml: str) -> Json:
    """Block lists and maps of one-line values. A full parser is a hundred times slower."""
    rows: list[_Row] = []
    for line in yaml.split("\n")[:-1]:
        match = _LINE.fullmatch(line.rstrip(" "))
        if not match or not line.isprintable() or not (match[2] or match[3]):
            raise _InvalidError
        spaces, dash, key, text = match.groups()
        if dash:
            rows.append((len(spaces), None, "" if key else text))
        if key:
            rows.append((len(spaces) + (2 if dash else 0), key, text))
    rows.reverse()
    meta = _read_block(rows) if rows else {}
    if rows or not isinstance(meta, dict):
        raise _InvalidError
    return meta


def _read_block(rows: list[_Row]) -> object:
    """Take one list or map off the end of `rows`."""
    depth, is_list = rows[-1][0], rows[-1][1] is None
    keys, values = [], []
    while rows and rows[-1][0] == depth and (rows[-1][1] is None) == is_list:
        _, key, text = rows.pop()
        keys.append(key)
        # A list may stand at the depth of its key.
        nests = rows and (rows[-1][0] > depth or (key and rows[-1][:2] == (depth, None)))
        values.append(_read_block(rows) if nests and not text else _simple_value(text))
    if not is_list and len(set(keys)) < len(keys):
        raise _InvalidError
    return values if is_list else dict(zip(keys, values, strict=True))


def _simple_value(text: str) -> object:
    if not text:
        return None
    if scalar := _SCALAR.fullmatch(text):
        if scalar[1]:
            return scalar[1].replace("''", "'")
        return _typed(text) if scalar[2] else text[1:-1]
    if flow := _FLOW_LIST.fullmatch(text):
        items = [item.strip() for item in flow[1].split(",")] if flow[1] else []
        if all(item[:1].isalnum() for item in items):
            return [_typed(item) for item in items]
    raise _InvalidError


def _read_any(yaml: str) -> Json:
    from ruamel.yaml import YAML, MappingNode, SequenceNode
    from ruamel.yaml.error import YAMLError

    budget = iter(range(_MAX_VALUES))

    def convert(node: Any) -> object:
        if next(budget, None) is None:
            raise _InvalidError(f"expands to over {_MAX_VALUES:,} values")
        if isinstance(node, SequenceNode):
            return [convert(item) for item in node.value]
        if not isinstance(node, MappingNode):
            text = templates.shown(node.value)
            return _whole(text) if node.style else _typed(text)
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 2
            if not isinstance(key.value, str):
                raise _InvalidError(f"has a key that is not text on line {line}")
            if key.value in mapping:
                raise _InvalidError(f"repeats the key `{key.value}` on line {line}")
            mapping[_whole(templates.shown(key.value))] = convert(value)
        return mapping

    try:
        root = YAML(typ="safe", pure=True).compose(templates.hidden(yaml))
        meta = {} if root is None else convert(root)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise _InvalidError(f"is not valid YAML{where} ({cause})") from error
    except RecursionError as error:
        raise _InvalidError("is nested too deeply") from error
    if not isinstance(meta, dict):
        raise _InvalidError("is not made of `key: value` lines")
    return meta
