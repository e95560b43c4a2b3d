"""Values some lines below their label, in YAML, JSON and the like."""

from ai_memory_hooks.capture.redaction import links, looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, Span
from ai_memory_hooks.capture.redaction.names import Name
from ai_memory_hooks.capture.redaction.reading import BLANKS, line_after, skip
from ai_memory_hooks.capture.redaction.values import Value, is_secret

_MOST_ENTRIES = 20
_MOST_FIELDS = 4
_KEY_CHARACTERS = ALPHANUMERIC + "+/=_-"
_GROUPS = ("secrets", "tokens", "keys", "passwords", "credentials")
# An entry with one of these in its name describes a secret, and does not hold it.
_DESCRIPTIONS = set("id kid name hash sha digest fingerprint public version etag uid".split())


def below(text: str, name: Name, promise: str) -> list[Span]:
    rest = line_after(text, name.end)
    next_line = name.end + len(rest) + 1
    if name.label in _GROUPS and rest.strip("\"' \r") in (":", ": {", ": [", "= {", "= ["):
        return _entries(text, next_line, _indent(name.line_before))
    field = name.line_before.strip("-\"' ")
    if field in ("name:", "key:") and not rest.strip("\"' \r"):
        return _value_field(text, next_line, name, promise)
    return []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _entries(text: str, start: int, indent: int) -> list[Span]:
    """The random values of a list or a mapping such as `api_keys:`."""
    found = []
    for _ in range(_MOST_ENTRIES):
        line = line_after(text, start)
        is_an_item = _indent(line) == indent and line.lstrip().startswith("- ")
        if _indent(line) <= indent and not is_an_item:
            break
        key, colon, _ = line.partition(": ")
        offset = len(key) + len(colon) if colon else 0
        value = Value(text, skip(text, start + offset, BLANKS + "-"))
        is_described = bool(colon) and not _DESCRIPTIONS.isdisjoint(looks.words(key))
        if not is_described and _is_a_whole_key(value):
            found.append((value.start, value.end))
        start += len(line) + 1
    return found


def _is_a_whole_key(value: Value) -> bool:
    if value.rest_of_line.strip("\"', \r") or looks.is_stand_in(value.text):
        return False
    is_a_word = not value.text.strip(_KEY_CHARACTERS)
    return is_a_word and looks.is_random(value.text) and not looks.is_uuid(value.text)


def _value_field(text: str, start: int, name: Name, promise: str) -> list[Span]:
    """`key: API_TOKEN`, then other fields of the same item, then `value: X`."""
    for _ in range(_MOST_FIELDS):
        line = line_after(text, start)
        field, colon, _ = line.partition(": ")
        if not colon or field.strip() in ("name", "key") or field.lstrip().startswith("-"):
            break
        if field.strip() == "value":
            value = Value(text, skip(text, start + len(field) + 1, BLANKS))
            if is_secret(value, name, promise, links.ASSIGNED):
                return [(value.start, value.end)]
        start += len(line) + 1
    return []
