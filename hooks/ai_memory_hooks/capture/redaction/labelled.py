"""Secrets that a label announces, such as `password`, `API key` or `密码`."""

from ai_memory_hooks.capture.redaction import blocks, clues, links, looks, vicinity
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, LOWER, Span
from ai_memory_hooks.capture.redaction.names import MAYBE, NOTHING, PASSWORD, Name
from ai_memory_hooks.capture.redaction.reading import (
    BLANKS,
    REACH,
    line_after,
    skip,
    skip_all,
    skip_back,
    up_to,
)
from ai_memory_hooks.capture.redaction.values import Value, is_secret

_BASE64 = ALPHANUMERIC + "+/="
_SHORTEST_WRAPPED_LINE = 60
_MOST_ROWS = 100
_SHORTEST_PHRASE = 12
_SIGN_IN_COOKIES = ("id", "sess", "auth", "token", "key", "jwt", "pass", "secret")
_LONGEST_PREFERENCE = 10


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
    if name.label == "cookie" and not (name.is_capitals and name.sign_is_equals):
        return _cookies(text, name)
    if name.label in clues.ADMINISTRATORS:
        return vicinity.after_an_administrator(text, name)
    if name.label == "identified":
        return _identified_by(text, name)
    if name.label in clues.PHRASE_LABELS:
        return _row_of_words(text, name)
    if name.label in (*clues.LOGIN_LABELS, *clues.USER_LABELS) and (
        spans := vicinity.after_a_user(text, name)
    ):
        return spans
    promise = name.promise()
    if promise == NOTHING:
        return []
    if spans := blocks.below(text, name, promise):
        return spans
    for start, link in links.follow(text, name):
        value = Value(text, start)
        if promise == PASSWORD and (password := _app_password(text, value.start)):
            return [password]
        if name.label in clues.LOGIN_LABELS and (password := _after_user(text, value)):
            return [password]
        if is_secret(value, name, promise, link):
            return [(value.start, _whole_end(text, value))]
    if spans := vicinity.after_label(text, name, promise):
        return spans
    if promise == MAYBE:
        return []
    return (
        _in_column(text, name, promise)
        or vicinity.before_label(text, name, promise)
        or vicinity.piped_to_label(text, name, promise)
    )


def _app_password(text: str, start: int) -> Span | None:
    """Four groups of four random letters, as mail providers show them."""
    groups = text[start : skip(text, start, LOWER + " ")].split(" ")[:4]
    if [len(group) for group in groups] != [4, 4, 4, 4]:
        return None
    if all(map(looks.is_pronounceable, groups)):
        return None
    return start, start + len(" ".join(groups))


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
    if len(cookies) < REACH - 20 and all(map(_is_a_preference, cookies.split(";"))):
        return []
    end = start + len(cookies)
    if len(cookies) > REACH - 20:
        end = skip_all(text, end, _BASE64 + "_-.~%:;|&, ")
    return [(start, end)]


def _is_a_preference(cookie: str) -> bool:
    """Such as `theme=dark`."""
    name, _, value = cookie.lower().partition("=")
    if any(part in name for part in _SIGN_IN_COOKIES):
        return False
    return len(value) <= _LONGEST_PREFERENCE and not looks.is_like_a_password(value)


def _row_of_words(text: str, name: Name) -> list[Span]:
    """A wallet's twelve or more words."""
    for start, _ in links.follow(text, name):
        start = skip(text, start, "\"'`")
        end = skip(text, start, LOWER + " ")
        words = text[start:end].split()
        is_a_sentence = any(len(word) < 3 or word in ("the", "and") for word in words)
        if len(words) >= _SHORTEST_PHRASE and not is_a_sentence:
            return [(start, skip_back(text, end, " "))]
    return []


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
