"""A value near a label, in wording that no rule knows. It has to look the part all by itself."""

from ai_memory_hooks.capture.redaction import links, looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, Span, mask_of, runs
from ai_memory_hooks.capture.redaction.names import MAYBE, PASSWORD, Name
from ai_memory_hooks.capture.redaction.reading import line_after, skip, up_to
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
# With a verb of change, these lead to the new password.
_WORDS_FOR_TO = ("auf", "en", "para", "na", "на")
_VERBS_OF_CHANGE = tuple(
    "änder gesetzt setze changé cambi mudei alter troquei zmieni мени меня".split()
)
_FILTERS = ("grep", "rg ", "sed ", "awk ", "jq ")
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
        if not (is_quoted or is_prose):
            continue
        if _names_another_thing(before) and not _tells_of_a_change(name, sentence, before):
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


def _tells_of_a_change(name: Name, sentence: str, before: str) -> bool:
    if before.strip() not in _WORDS_FOR_TO:
        return False
    words = (name.line_before + sentence).lower()
    return any(verb in words for verb in _VERBS_OF_CHANGE)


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
    return _is_surely_a_password(word)


def _is_surely_a_password(word: str) -> bool:
    has_divider = "-" in word or "#" in word
    is_a_ticket_or_standard = has_divider and word.isupper() and word[0].isalpha()
    if is_a_ticket_or_standard or "." in word or "/" in word or is_name(word):
        return False
    digits = sum(character.isdigit() for character in word)
    has_symbol = any(symbol in word[:-1] for symbol in "!@#$%^&*")
    return digits >= 2 or (digits == 1 and has_symbol) or _is_a_short_jumble(word)


def _is_a_short_jumble(word: str) -> bool:
    """As opposed to a product's name, such as `PayPal`."""
    return looks.mixes_cases(word) and looks.is_like_a_password(word)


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


def after_a_user(text: str, name: Name) -> list[Span]:
    """`log in with admin / X`, and `the test account is ann@example.com / X`."""
    sentence = up_to(line_after(text, name.end), ". ", "。")
    lead, slash, _ = sentence.partition(" / ")
    if not slash:
        return _after_a_mail_address(text, name, sentence)
    if len(lead) > _FARTHEST or not lead.strip() or any(s in lead for s in "=(["):
        return []
    user = lead.rpartition(" ")[2]
    if user.istitle() and user.isalpha() and user != "Admin":  # One of two products.
        return []
    value = Value(text, name.end + len(lead) + len(slash))
    if looks.is_stand_in(value.text) or looks.is_numbered_name(value.text) or "." in value.text:
        return []
    return [(value.start, value.end)] if looks.is_like_a_password(value.text) else []


def _after_a_mail_address(text: str, name: Name, sentence: str) -> list[Span]:
    """`log in with ann@example.com and X`"""
    lead, conjunction, _ = sentence.partition(" and ")
    if not conjunction or len(lead) > _FARTHEST or "@" not in lead.rpartition(" ")[2][1:]:
        return []
    value = Value(text, name.end + len(lead) + len(conjunction))
    return [(value.start, value.end)] if _is_a_password_with_no_label(value.text) else []


def _is_a_password_with_no_label(word: str) -> bool:
    if len(word) < _SHORTEST or looks.is_stand_in(word) or not looks.is_like_a_password(word):
        return False
    is_like_a_name = word.islower() and ("-" in word or "_" in word)
    return not is_like_a_name and _is_surely_a_password(word)


def after_an_administrator(text: str, name: Name) -> list[Span]:
    """`use admin/X`, but not `the admin/Reports2025 page`."""
    if name.line_before.endswith("the "):
        return []
    value = Value(text, skip(text, name.start + len(name.label), " "))
    return [(value.start, value.end)] if _is_a_password_with_no_label(value.text) else []


def piped_to_label(text: str, name: Name, promise: str) -> list[Span]:
    """`echo X | tool secret put API_TOKEN`"""
    source, pipe, reader = name.line_before.partition(" | ")
    command, _, echoed = source.rpartition(" ")
    is_echoed = command.endswith(("echo", "echo -n", "printf", "printf '%s'", 'printf "%s"'))
    if not pipe or not is_echoed or any(sign in reader for sign in (*_FILTERS, ";", "&&")):
        return []
    if name.is_label_alone and reader.rstrip().rpartition(" ")[2].startswith("-"):
        return []  # The label is the value of an option.
    value = Value(text, name.start - len(reader) - len(pipe) - len(echoed))
    looks_the_part = looks.is_random(value.text) or looks.is_like_a_password(value.text)
    if looks_the_part and is_secret(value, name, promise, links.STATED):
        return [(value.start, value.end)]
    return []
