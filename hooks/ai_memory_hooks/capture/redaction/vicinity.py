"""A value near a label, in wording that no rule knows. It has to look the part all by itself."""

from ai_memory_hooks.capture.redaction import links, looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, Span, mask_of, runs
from ai_memory_hooks.capture.redaction.names import MAYBE, PASSWORD, Name
from ai_memory_hooks.capture.redaction.reading import line_after, up_to
from ai_memory_hooks.capture.redaction.values import Value, is_name, is_secret

_VALUE_MASK = mask_of(ALPHANUMERIC + "!@#$%^&*_-+/.~")
_FARTHEST = 50
_SHORTEST = 8
# After one of these stands a user, a place or a version, and not the secret.
_WORDS_BEFORE_OTHER_THINGS = set(
    """
    for in on at by of from since with via see and or the a an than using uses use user username
    account role host server id commit sha sha1 sha256 hash branch tag version ticket issue pr
    request session file test für von auf de du pour para em en no na для от в
    """.split()
)
_LEADS_TO_A_LABEL = (" is the ", " is my ", " is our ", " as the ", " as my ", " as ", " for the ")


def after_label(text: str, name: Name, promise: str) -> list[Span]:
    """`the token they sent me is X`, and `password = String::from("X")`."""
    sentence = up_to(line_after(text, name.end), ". ", "; ", "。", "\\n", "\t", " | ", " && ")
    if name.line_before.endswith("/"):  # A step of a path.
        return []
    start_of_sentence = sentence[:_FARTHEST].replace(" (", " ")
    is_prose = not any(sign in start_of_sentence for sign in "=({[")
    for start, end in runs(sentence, _VALUE_MASK, _SHORTEST):
        if start > _FARTHEST:
            break
        word = sentence[start:end].strip(".*")
        before = sentence[:start]
        is_quoted = before.endswith(('"', "'"))
        if not (is_quoted or is_prose) or _names_another_thing(before):
            continue
        if _looks_the_part(word, name, promise) and not sentence.startswith((":", "("), end):
            value = Value(text, name.end + start - 1 if is_quoted else name.end + start)
            if is_secret(value, name, promise, links.STATED):
                return [(value.start, value.end)]
    return []


def _names_another_thing(before: str) -> bool:
    words = looks.pieces(before)
    if not words or before.endswith(('("', "('")):
        return False
    last = words[-1]
    return last.lower() in _WORDS_BEFORE_OTHER_THINGS or last.endswith(("Id", "ID", "Hash"))


def _looks_the_part(word: str, name: Name, promise: str) -> bool:
    if promise == MAYBE and not name.text.lower().endswith(name.label) and name.label.isascii():
        return False  # The label is only a part of some longer name.
    if looks.is_jumbled(word) and len(word) >= 16:
        return not is_name(word) or looks.is_random(word)
    if promise == MAYBE:
        return False
    if looks.is_hexadecimal(word):
        return len(word) >= 24 and "-" not in word
    if promise != PASSWORD or (name.label in ("pass", "pin", "pwd") and name.is_label_alone):
        return False
    is_a_ticket = word.rstrip("0123456789").endswith(("-", "#")) and word.isupper()
    if is_a_ticket or "." in word or "/" in word or is_name(word):
        return False
    digits = sum(character.isdigit() for character in word)
    has_symbol = any(symbol in word[:-1] for symbol in "!@#$%^&*")
    return digits >= 2 or (digits == 1 and has_symbol) or looks.mixes_cases(word)


def before_label(text: str, name: Name, promise: str) -> list[Span]:
    """`X is the password`, and `use X as the API key`."""
    rest = line_after(text, name.end)
    if rest[:2].strip().isalpha() and not rest.startswith((" for ", " and ", " but ", " to ")):
        return []  # The label only starts a longer term, as in "the password field".
    for lead in _LEADS_TO_A_LABEL:
        head, found, kind = name.line_before.rpartition(lead)
        if found and kind.count(" ") <= 1:
            word = head.rpartition(" ")[2]
            value = Value(text, name.start - len(kind) - len(lead) - len(word))
            if is_secret(value, name, promise, links.NEARBY):
                return [(value.start, value.end)]
    return []
