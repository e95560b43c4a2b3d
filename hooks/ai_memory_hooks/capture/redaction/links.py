"""Follows a name to where its value starts, in settings, code, markup and sentences."""

from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC
from ai_memory_hooks.capture.redaction.names import Name
from ai_memory_hooks.capture.redaction.reading import (
    BLANKS,
    QUOTES,
    line_after,
    skip,
    up_to,
)

# How a value is linked to its name. The firmer the link, the less the value has to look the part.
SETTING = "setting"  # `NAME=value`, `--name value`: what follows is the value itself.
ASSIGNED = "assigned"  # `name = value`, `name: value`: it may be a variable, a type or a remark.
STATED = "stated"  # `the name is value`
NEARBY = "nearby"  # `name value`, `get("name", "value")`

Link = tuple[int, str]  # Where the value starts, and how it is linked.

_CLOSERS = "\\\"'`*_])”」"
_COMPARISONS = ("===", "==", "!==", "!=", "||", "??", "->", "→")
_FALLBACKS = ("||", "??", "?:", ":-", "or ")
_ASSIGNMENTS = (":=", "=>", "<-", "?=", "=", ":", "：", "＝")
_CONVERSIONS = ("[]byte(", "Buffer.from(", "String::from(", "SecretStr(", "bytes(")
_VALUE_KEYS = (
    "value",
    "--value",
    "parametervalue",
    "android:value",
    "default",
    "<string>",
    "<value>",
)
_VERBS = (
    *"is was are be to as ist lautet war est es je é è är er jest là adalah это - – —".split(),
    "=",
)
# These scripts put no space between words.
_PARTICLES = tuple("就是 是 为 為 改成 改为 设为 设置为 は が 는 은 가 คือ 's".split())
_PREPOSITIONS = set(
    "for of to on in at from i we you that will should has für von vom zum zur de du des pour do da"
    " del della di para per voor van для от к do dla của untuk".split()
)
_ADVERBS = ("now ", "still ", "just ", "actually ", "set to ", "jetzt ", "agora ", "ahora ")
_MOST_WORDS_BETWEEN = 7


def follow(text: str, name: Name) -> list[Link]:
    """The places where the value may start, the likeliest first."""
    closed = skip(text, name.end, _CLOSERS)
    if text.startswith("[", name.end):  # As in `char password[16] =`.
        closed = skip(text, name.end + 1, ALPHANUMERIC)
        if not text.startswith("] =", closed):
            return []
        closed += 1
    position = skip(text, closed, BLANKS)
    if paired := _value_of_a_pair(text, position):
        return [paired]
    if text.startswith(_FALLBACKS, position):
        start = skip(text, position + 2, ":" + BLANKS)
        if text.startswith(QUOTES, start) or text.startswith(":-", position):
            return [(start, STATED)]
    if text.startswith(_COMPARISONS, position):
        return [(skip(text, position, "=!|?:->→" + BLANKS), NEARBY)]
    for sign in _ASSIGNMENTS:
        if text.startswith(sign, position) and not text.startswith("=(", position):
            return _after_sign(text, name, position, sign)
    if (
        text.startswith(">", closed)
        and "<" in name.line_before
        and "</" not in name.line_before[-2:]
    ):
        return [(closed + 1, SETTING)]
    if name.line_before.rstrip(ALPHANUMERIC + ":").endswith("<"):  # With attributes.
        attributes, bracket, _ = line_after(text, position).partition(">")
        if bracket and "=" in attributes and not attributes.endswith("/"):
            return [(position + len(attributes) + 1, STATED)]
    if text.startswith(("</b>", "</strong>"), closed):
        return [(_past_markup(text, skip(text, text.index(">", closed) + 1, ":")), STATED)]
    if text.startswith("|", position) and "|" in name.line_before:
        return [(skip(text, position + 1, BLANKS), STATED)]
    if text.startswith((",", "(", "=("), closed):
        start = skip(text, closed + 1, BLANKS + "(")
        return [(start, NEARBY)] if text.startswith(QUOTES, start) else []
    if text.startswith(("\n", "\r"), position):
        is_a_heading = len(name.line_before.split()) <= 2 and "/" not in name.line_before
        return _below(text, position, NEARBY) if is_a_heading else []
    return _after_space(text, name, position)


def _value_of_a_pair(text: str, position: int) -> Link | None:
    """`name: DB_PASSWORD`, and then `value: X`."""
    start = skip(text, position, BLANKS + "\r\n,{\"'\\")
    if text.startswith(("</key>", "</name>"), start):
        start = skip(text, text.index(">", start) + 1, BLANKS + "\r\n")
    for key in _VALUE_KEYS:
        if text[start : start + len(key)].lower() == key:
            end = skip(text, start + len(key), "\\\"'" + BLANKS)
            if key.endswith(">"):
                return start + len(key), SETTING
            if key.startswith("--") and not text.startswith(("=", "-"), end):
                return skip(text, start + len(key), BLANKS), ASSIGNED
            if text.startswith((":", "="), end):
                return skip(text, end + 1, BLANKS), ASSIGNED
    return None


def _after_sign(text: str, name: Name, position: int, sign: str) -> list[Link]:
    end = position + len(sign)
    if sign == ":" and text.startswith((":", "//"), end):
        return []
    is_tight = sign == "=" and position == name.end
    if is_tight and text[end : end + 1].isspace():
        return []
    if is_tight:
        return [(end, SETTING if _is_a_setting(name) else ASSIGNED)]
    start = _past_markup(text, end)
    for conversion in _CONVERSIONS:
        if text.startswith(conversion, start) and text.startswith(QUOTES, start + len(conversion)):
            return [(start + len(conversion), STATED)]
    if line_after(text, start).strip() in ("", "|", "|-", ">", ">-", "(", "\\"):
        return _below(text, start, ASSIGNED)
    return [*_after_type(text, start), (start, ASSIGNED)]


def _is_a_setting(name: Name) -> bool:
    """As opposed to a keyword argument in code."""
    if name.is_capitals or name.is_option or not name.line_before:
        return True
    previous = name.line_before.rstrip().rpartition(" ")[2]
    if previous.startswith("-") or ("=" in previous[1:] and not previous.endswith((",", "("))):
        return True  # As in `--set password=X` and `user=app password=X`.
    return name.line_before.endswith(("?", "&", ";", "; ", "=", ":", '"', "'"))


def _past_markup(text: str, position: int) -> int:
    position = skip(text, position, BLANKS)
    for markup in ("**", "_ ", "* ", "` ", "</b>", "</strong>", "<code>"):
        if text.startswith(markup, position) and not text.startswith("***", position):
            return skip(text, position + len(markup), BLANKS)
    return position


def _after_type(text: str, start: int) -> list[Link]:
    """`password: str = "X"`"""
    declared, equals, _ = line_after(text, start)[:50].partition(" = ")
    is_a_type = not declared.strip(ALPHANUMERIC + "_[]<>&'?.| ") and declared.count(" ") <= 2
    return [(start + len(declared) + len(equals), ASSIGNED)] if equals and is_a_type else []


def _below(text: str, position: int, link: str) -> list[Link]:
    """A value alone on the next line, which may be in a block of code."""
    start = skip(text, position + len(line_after(text, position)), BLANKS + "\r\n")
    if text.startswith("```", start):
        start = skip(text, start + len(line_after(text, start)), BLANKS + "\r\n")
    if paired := _value_of_a_pair(text, start):
        return [paired]
    if text.startswith("- ", start) and link == ASSIGNED:
        start += 2
    line = line_after(text, start).strip()
    if " " in line or ":" in line or "=" in line.rstrip("="):
        return []
    return [(start, STATED if link == ASSIGNED else link)]


def _after_space(text: str, name: Name, position: int) -> list[Link]:
    for particle in _PARTICLES:
        if text.startswith(particle, position - 1 if particle == "'s" else position):
            end = position + len(particle.lstrip("'"))
            return [(skip(text, end, BLANKS + ":：、"), STATED)]
    if position == name.end and name.label.isascii():
        return []
    if name.is_option and text[name.end] in BLANKS:
        return [(position, SETTING)]
    is_a_routers_setting = name.line_before.lstrip().startswith(("username ", "enable "))
    if is_a_routers_setting and text.startswith(("0 ", "7 "), position):  # How it is encoded.
        return [(position + 2, ASSIGNED)]
    if name.is_capitals and text.startswith(("'", '"'), position):  # As in SQL and `#define`.
        return [(position, ASSIGNED)]
    return [*_after_type(text, position), *_after_verb(text, position), (position, NEARBY)]


def _after_verb(text: str, position: int) -> list[Link]:
    """`is X`, and `for the staging database is X`."""
    sentence = up_to(line_after(text, position), ". ", ", ", "; ")
    words = sentence.split(" ")[: _MOST_WORDS_BETWEEN + 1]
    first = words[0].lower()
    if first.endswith(":") and first[:-1].isdigit():  # As in `Key 1: X`.
        return _stated_at(text, position + len(first))
    may_go_on = first in _PREPOSITIONS or first.rstrip(":") == "api" or first.startswith("(")
    links = []
    for word in words if may_go_on else words[:1]:
        position += len(word) + 1
        is_verb = word.lower().rstrip(":") in _VERBS
        if is_verb and word is words[0] and word.endswith(":"):
            return _after_sign_in_a_sentence(text, position - 1)
        if is_verb or (may_go_on and word.endswith(":")):
            links += _stated_at(text, position - 1)
    return links


def _after_sign_in_a_sentence(text: str, position: int) -> list[Link]:
    """`the password is: X` is as firm as `password: X`."""
    if not line_after(text, position).strip():
        return _below(text, position, ASSIGNED)
    return [(_past_markup(text, position), ASSIGNED)]


def _stated_at(text: str, position: int) -> list[Link]:
    if not line_after(text, position).strip():
        return _below(text, position, STATED)
    start = _past_markup(text, skip(text, position, BLANKS + ":"))
    for adverb in _ADVERBS:
        if text.startswith(adverb, start):
            start += len(adverb)
    return [(start, STATED)]
