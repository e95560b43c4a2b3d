"""Secrets that a label announces, such as `password`, `API key` or `密码`."""

from ai_memory_hooks.capture.redaction import clues, links, looks, vicinity
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, Span
from ai_memory_hooks.capture.redaction.names import MAYBE, NOTHING, Name
from ai_memory_hooks.capture.redaction.reading import (
    BLANKS,
    REACH,
    line_after,
    skip,
    skip_all,
    up_to,
)
from ai_memory_hooks.capture.redaction.values import Value, is_secret

_BASE64 = ALPHANUMERIC + "+/="
_SHORTEST_WRAPPED_LINE = 60
_MOST_ROWS = 100


def find(text: str, labels: list[tuple[int, str]]) -> list[Span]:
    found: list[Span] = []
    covered = (0, 0)
    for position, label in labels:
        # A label inside a secret is chance, and reading on from each would take quadratic time.
        if covered[0] <= position < covered[1]:
            continue
        if spans := _secrets_of(text, Name(text, position, label)):
            found += spans
            covered = spans[-1]
    return found


def _secrets_of(text: str, name: Name) -> list[Span]:
    if name.label == "cookie":
        return _cookies(text, name)
    if name.label == "identified":
        return _identified_by(text, name)
    promise = name.promise()
    if promise == NOTHING:
        return []
    for start, link in links.follow(text, name):
        value = Value(text, start)
        if name.label in clues.LOGIN_LABELS and (password := _after_user(text, value)):
            return [password]
        if is_secret(value, name, promise, link):
            return [(value.start, _whole_end(text, value))]
    if spans := vicinity.after_label(text, name, promise):
        return spans
    if promise == MAYBE:
        return []
    return _in_column(text, name, promise) or vicinity.before_label(text, name, promise)


def _whole_end(text: str, value: Value) -> int:
    """A long value goes on beyond what was read to judge it, or over several lines."""
    end = value.end
    if len(value.text) > REACH - 20:
        end = skip_all(text, end, _BASE64 + "_-.~%")
    line_length = len(value.text)
    while line_length >= _SHORTEST_WRAPPED_LINE and text.startswith(("\n", "\r\n"), end):
        start = skip(text, end, BLANKS + "\r\n")
        line = line_after(text, start).rstrip()
        if line.strip(_BASE64) or not (looks.is_random(line) or line.endswith("=")):
            break
        end, line_length = start + len(line), len(line)
    return end


def _after_user(text: str, user: Value) -> Span | None:
    """`creds: admin / X`, `login is admin:X` and `login("admin", "X")`."""
    name = up_to(user.text, ":", "/")
    is_joined = name not in ("", user.text) and "/" not in user.text[len(name) + 1 :]
    if is_joined and not looks.is_random(user.text.partition(":")[0]):
        password = Value(text, user.start + len(name) + 1)
    elif user.rest_of_line.startswith((" / ", "` / ", '", ', "', ", '","', "','")):
        password = Value(text, skip(text, user.end + 1, BLANKS + "/,"))
    else:
        return None
    if looks.is_stand_in(password.text) or not looks.is_like_a_password(password.text):
        return None
    is_a_variable = user.is_quoted and not is_joined and not password.is_quoted
    return None if is_a_variable else (password.start, password.end)


def _cookies(text: str, name: Name) -> list[Span]:
    """All of a `Cookie:` header, since any of its values may sign someone in."""
    colon = skip(text, name.end, "\"'")
    if not text.startswith(":", colon):
        return []
    start = skip(text, colon + 1, BLANKS + "\"'")
    cookies = up_to(line_after(text, start), '"', "'", "`").rstrip()
    first_name, equals, first_value = up_to(cookies, ";").partition("=")
    if not equals or " " in first_name + first_value or looks.is_stand_in(first_value):
        return []
    end = start + len(cookies)
    if len(cookies) > REACH - 20:
        end = skip_all(text, end, _BASE64 + "_-.~%:;|&, ")
    return [(start, end)]


def _identified_by(text: str, name: Name) -> list[Span]:
    """SQL's `IDENTIFIED BY 'X'` and `IDENTIFIED WITH plugin BY 'X'`."""
    between, by, _ = line_after(text, name.end)[:50].lower().partition(" by ")
    if not by or (between and not between.startswith(" with ")):
        return []
    start = name.end + len(between) + len(by)
    value = Value(text, start)
    if looks.is_stand_in(value.text) or not (name.is_capitals or "user " in name.line_before):
        return []
    is_a_literal = text.startswith(("'", '"'), start) or looks.is_like_a_password(value.text)
    return [(value.start, value.end)] if is_a_literal else []


def _in_column(text: str, name: Name, promise: str) -> list[Span]:
    """The cells below a label in the head of a Markdown table."""
    column = name.line_before.count("|")
    if not column:
        return []
    start = name.end + len(line_after(text, name.end)) + 1
    rule = line_after(text, start)
    if "-" not in rule or rule.strip("|-: \r"):
        return []
    found = []
    start += len(rule) + 1
    for _ in range(_MOST_ROWS):
        row = line_after(text, start)
        cells = row.split("|")
        if len(cells) <= column or not row.strip("|-: "):
            break
        cell_start = start + len("|".join(cells[:column])) + 1
        value = Value(text, skip(text, cell_start, BLANKS))
        if " " not in cells[column].strip() and is_secret(value, name, promise, links.NEARBY):
            found.append((value.start, value.end))
        start += len(row) + 1
    return found
