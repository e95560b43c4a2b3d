"""Reads the YAML at the top of a page into plain values: what JSON can hold."""

import re
from typing import NamedTuple

import yaml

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

# Scripts write an emoji as a pair of `\u` escapes, which libyaml refuses. So it is shown a
# stand-in for their backslashes, from the characters that Unicode keeps for private use.
_STAND_IN = "\uee5c"
_HALF_A_CHARACTER = re.compile(r"(?<!\\)((?:\\\\)*)\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})")
_HIDDEN_HALF = re.compile(_STAND_IN + "u([0-9a-fA-F]{4})")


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
    source = text[opening.end() : closing.start()]
    if len(source) > MAX_LENGTH:
        return Parts("", {}, text, f"its front matter is over {MAX_LENGTH:,} characters")
    try:
        meta = _read(source)
    except _InvalidError as error:
        return Parts("", {}, text, f"its front matter {error}")
    hashtags = _HASHTAGS.search(source) if "#" in source else None
    if hashtags and meta.get(hashtags[1]) is None:
        meta[hashtags[1]] = hashtags[2]
    return Parts(source, meta, text[closing.end() :].lstrip("\n"))


def _read(source: str) -> Json:
    source = templates.hidden(source)
    if "\\u" in source:
        source = _HALF_A_CHARACTER.sub(rf"\1{_STAND_IN}", source)
    try:
        # The base loader leaves every value as text, for `_typed` to decide.
        root = yaml.compose(source, Loader=yaml.CBaseLoader)
        meta = {} if root is None else _Walk().value(root)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise _InvalidError(f"is not valid YAML{where} ({cause})") from error
    except RecursionError as error:
        raise _InvalidError("is nested too deeply") from error
    if not isinstance(meta, dict):
        raise _InvalidError("is not made of `key: value` lines")
    return meta


class _Walk:
    """Turns the nodes of one document into values, and counts them."""

    def __init__(self) -> None:
        self._values = 0

    def value(self, node: yaml.Node) -> object:
        self._values += 1
        if self._values > _MAX_VALUES:
            raise _InvalidError(f"expands to over {_MAX_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            text = _text(node)
            return text if node.style else _typed(text)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        return self._mapping(node)

    def _mapping(self, node: yaml.Node) -> Json:
        mapping: Json = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _InvalidError(f"has a key that is not text on line {key.start_mark.line + 2}")
            name = _text(key)
            if name in mapping:
                raise _InvalidError(f"repeats the key `{name}` on line {key.start_mark.line + 2}")
            mapping[name] = self.value(value)
        return mapping


def _text(node: yaml.ScalarNode) -> str:
    """With what was hidden from the parser put back."""
    text: str = node.value
    if text.isascii():  # No stand-in is.
        return text
    text = templates.shown(text)
    if node.style != '"':  # Only double quotes have escapes.
        return text.replace(_STAND_IN, "\\")
    halves = _HIDDEN_HALF.sub(lambda half: chr(int(half[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _typed(plain: str) -> object:
    """Dates, `3.10` and `007` stay as they were written."""
    if plain.lower() in _CONSTANTS:
        return _CONSTANTS[plain.lower()]
    if _INTEGER.fullmatch(plain):
        return int(plain)
    if _DECIMAL.fullmatch(plain) and str(float(plain)) == plain:
        return float(plain)
    return plain
