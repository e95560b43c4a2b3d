"""Reads the YAML at the top of a page into plain values: what JSON can hold."""

import re
from typing import Any, NamedTuple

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

_LINE = re.compile(r"( *)(?:(-)|([A-Za-z_][\w-]{0,99}):)(?: +(.*))?")
_SCALAR = re.compile(r"""'([^']*)'|"([^"\\]*)"|(\w(?:[^:#]|:(?=[^ ])|(?<! )#)*)""")
_FLOW_LIST = re.compile(r"\[([\w ,./-]*)\]")


class Parts(NamedTuple):
    yaml: str
    meta: dict[str, Any]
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


def _read_simple(yaml: str) -> dict[str, Any]:
    """Scalars, and lists or maps of them. A full parser would take most of a reindex's time."""
    meta: dict[str, Any] = {}
    parent, depth = "", None
    for line in yaml.split("\n")[:-1]:
        match = _LINE.fullmatch(line.rstrip(" "))
        if not match or not line.isprintable():
            raise _InvalidError
        indent, dash, key, text = match.groups()
        value = _simple_value(text)
        if key and not indent and key not in meta:
            meta[key] = value
            parent, depth = "" if text else key, None
            continue
        if not parent or not text or not (dash or indent) or depth not in (None, indent):
            raise _InvalidError
        if depth is None:
            meta[parent], depth = [] if dash else {}, indent
        children = meta[parent]
        if dash and isinstance(children, list):
            children.append(value)
        elif key and isinstance(children, dict) and key not in children:
            children[key] = value
        else:
            raise _InvalidError
    return meta


def _simple_value(text: str | None) -> object:
    if not text:
        return None
    if scalar := _SCALAR.fullmatch(text):
        return _typed(text) if scalar[3] else text[1:-1]
    if flow := _FLOW_LIST.fullmatch(text):
        items = [item.strip() for item in flow[1].split(",")] if flow[1] else []
        if all(item[:1].isalnum() for item in items):
            return [_typed(item) for item in items]
    raise _InvalidError


def _read_any(yaml: str) -> dict[str, Any]:
    from ruamel.yaml import YAML, MappingNode, SequenceNode
    from ruamel.yaml.error import YAMLError

    budget = iter(range(_MAX_VALUES))

    def convert(node: Any) -> object:
        if next(budget, None) is None:
            raise _InvalidError(f"expands to over {_MAX_VALUES:,} values")
        if isinstance(node, SequenceNode):
            return [convert(item) for item in node.value]
        if not isinstance(node, MappingNode):
            return node.value if node.style else _typed(node.value)
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 2
            if not isinstance(key.value, str):
                raise _InvalidError(f"has a key that is not text on line {line}")
            if key.value in mapping:
                raise _InvalidError(f"repeats the key `{key.value}` on line {line}")
            mapping[key.value] = convert(value)
        return mapping

    try:
        root = YAML(typ="safe", pure=True).compose(yaml)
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
