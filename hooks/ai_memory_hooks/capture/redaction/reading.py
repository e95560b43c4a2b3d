"""Steps through text, never further than a fixed distance at a time."""

from ai_memory_hooks.capture.redaction.clues import Span

REACH = 300
BLANKS = " \t\xa0\u3000"
_CLOSING_QUOTES = {
    '\\"': '\\"',
    '"': '"',
    "'": "'",
    "`": "`",
    "“": "”",
    "„": "“",
    "‘": "’",
    "«": "»",
    "「": "」",
}
QUOTES = tuple(_CLOSING_QUOTES)


def skip(text: str, position: int, characters: str) -> int:
    """The position after any of these characters."""
    ahead = text[position : position + REACH]
    return position + len(ahead) - len(ahead.lstrip(characters))


def skip_all(text: str, position: int, characters: str) -> int:
    """Like `skip`, however far. Only for text that is then redacted, and so not read again."""
    while (further := skip(text, position, characters)) > position:
        position = further
    return position


def skip_back(text: str, position: int, characters: str) -> int:
    behind = text[max(position - REACH, 0) : position]
    return position - len(behind) + len(behind.rstrip(characters))


def line_before(text: str, position: int) -> str:
    return text[max(position - REACH, 0) : position].rpartition("\n")[2]


def line_after(text: str, position: int) -> str:
    return text[position : position + REACH].partition("\n")[0]


def up_to(text: str, *stops: str) -> str:
    for stop in stops:
        text = text.partition(stop)[0]
    return text


def word_at(text: str, position: int) -> str:
    """Up to white space, or to a script such as Chinese that is written without any."""
    ahead = text[position : position + REACH]
    if not ahead or ahead[0].isspace():
        return ""
    word = ahead.split(maxsplit=1)[0]
    if not word.isascii():
        for length, character in enumerate(word):
            if character >= "\u2000":
                return word[:length]
    return word


def quoted_at(text: str, position: int) -> Span | None:
    """What stands between the quote at this position and its partner on the same line."""
    for opening, closing in _CLOSING_QUOTES.items():
        if text.startswith(opening, position):
            start = position + len(opening)
            line = line_after(text, start)
            if not opening.startswith("\\"):
                line = line.replace("\\" + closing, "..")
            length = line.find(closing)
            return (start, start + length) if length >= 0 else None
    return None
