"""Secrets that only their place in a call marks, such as `connect(url, "app", "X")`."""

from ai_memory_hooks.capture.redaction import clues, looks
from ai_memory_hooks.capture.redaction.clues import Span
from ai_memory_hooks.capture.redaction.reading import BLANKS, line_after, quoted_at, skip
from ai_memory_hooks.capture.redaction.values import Value, is_name

_MOST_ARGUMENTS = 6
_SHORTEST_PASSWORD = 8
# Mail providers make passwords for apps of this many letters.
_APP_PASSWORD_LENGTH = 16
_WORDS_FOR_A_USER = ("user", "mail", "login", "ssid")


def find(text: str, calls: list[tuple[int, str]]) -> list[Span]:
    found = []
    for start, call in calls:
        arguments = [Value(text, position) for position in _arguments(text, start + len(call))]
        found += _secret_among(arguments, call)
    return found


def _arguments(text: str, start: int) -> list[int]:
    """Where each starts, as far as the line goes."""
    line = line_after(text, start)
    starts = [0]
    depth = position = 0
    while position < len(line) and depth >= 0 and len(starts) < _MOST_ARGUMENTS:
        character = line[position]
        if character in "\"'" and (quoted := quoted_at(line, position)):
            position = quoted[1]
        elif character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        elif character == "," and depth == 0:
            starts.append(position + 1)
        position += 1
    return [skip(text, start + offset, BLANKS) for offset in starts]


def _secret_among(arguments: list[Value], call: str) -> list[Span]:
    """A key may stand anywhere. A password follows its user, so it is the last that could be."""
    keys: list[Span] = []
    passwords: list[Span] = []
    for number, value in enumerate(arguments):
        if not value.is_quoted or looks.is_stand_in(value.text):
            continue
        if looks.is_random(value.text) and _may_take_a_key(call, value.text):
            keys.append((value.start, value.end))
        elif _may_take_a_password(call, arguments[:number]) and _is_a_password(value.text):
            passwords.append((value.start, value.end))
    return keys or passwords[-1:]


def _may_take_a_key(call: str, text: str) -> bool:
    """What is random in a new user is its id."""
    return not call.endswith("user(") and not looks.is_uuid(text)


def _may_take_a_password(call: str, earlier: list[Value]) -> bool:
    if call in clues.HASHING_CALLS:
        return not earlier
    if not earlier:
        return False
    if call in clues.SIGNING_CALLS:
        return True
    user = earlier[-1]
    return user.is_quoted or any(word in user.text.lower() for word in _WORDS_FOR_A_USER)


def _is_a_password(text: str) -> bool:
    if len(text) == _APP_PASSWORD_LENGTH and text.isalpha() and text.islower():
        return True
    if len(text) < _SHORTEST_PASSWORD or any(sign in text for sign in ".:/=") or is_name(text):
        return False
    return looks.is_like_a_password(text) and not looks.is_numbered_name(text)
