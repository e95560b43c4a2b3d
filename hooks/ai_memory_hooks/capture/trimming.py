"""Cuts text to size. Cuts fall between words, so no half of a secret slips past redaction."""

MAX_PROMPT = 16_000
MAX_REPLY = 6_000
MAX_COMMAND = 2_000
MAX_LABEL = 400
_OUTPUT_HEAD = 5_000
_OUTPUT_TAIL = 9_000
_TELLING_WORDS = ("error", "Error", "FAIL", "Fail", "(fail)", "not ok", "panic")
_LINES_PER_WORD = 10
_DETAIL_LINES = 2
_LONGEST_SECRET = 2_000


def trim(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{_head(text, limit * 2 // 3)} […] {_tail(text, limit // 3)}"


def trim_output(text: str) -> str:
    """The start, the end, and the lines between them that speak of an error."""
    if len(text) <= _OUTPUT_HEAD + _OUTPUT_TAIL:
        return text
    end = len(text) - _OUTPUT_TAIL
    lines = {}
    for word in _TELLING_WORDS:
        position = _OUTPUT_HEAD
        for _ in range(_LINES_PER_WORD):
            if (found := text.find(word, position, end)) < 0:
                break
            start = text.rfind("\n", 0, found) + 1
            if (position := text.find("\n", found, end)) < 0:
                break
            lines[start] = trim(text[start:position], MAX_LABEL)
            lines |= _details(text, position + 1, end)
    middle = [line for _, line in sorted(lines.items())]
    return "\n".join([_head(text, _OUTPUT_HEAD), "[…]", *middle, _tail(text, _OUTPUT_TAIL)])


def _details(text: str, start: int, end: int) -> dict[int, str]:
    """The indented lines from here on, by where they start. They hold a failed test's values."""
    lines = {}
    for _ in range(_DETAIL_LINES):
        line_end = text.find("\n", start, end)
        if line_end < 0 or text[start] not in " \t":
            break
        lines[start] = trim(text[start:line_end], MAX_LABEL)
        start = line_end + 1
    return lines


def _head(text: str, size: int) -> str:
    return text[: size - _word_length(text[max(size - _LONGEST_SECRET, 0) : size][::-1])]


def _tail(text: str, size: int) -> str:
    tail = text[-size:]
    # Whole lines where possible: the start of a line may be the name that marks its secret.
    line_end = tail.find("\n", 0, size // 2)
    return tail[line_end + 1 if line_end >= 0 else _word_length(tail[:_LONGEST_SECRET]) :]


def _word_length(text: str) -> int:
    return next((n for n, char in enumerate(text) if not "!" <= char <= "~"), len(text))
