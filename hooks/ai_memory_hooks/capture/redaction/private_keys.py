"""The encoded lines of a private key. Its first and last lines stay, as does a mention of one."""

from ai_memory_hooks.capture.redaction import looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, MARK, Span, mask_of, runs
from ai_memory_hooks.capture.redaction.reading import REACH

_BASE64_MASK = mask_of(ALPHANUMERIC + "+/=")
_OPENINGS = ("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----", "Private-Lines:")
_HEADERS = ("DEK-Info:", "Version:", "Comment:")
_FULL_LINE = 60
_SHORTEST_PART = 2


def find(text: str) -> list[Span]:
    """A key whose start or end was trimmed away is known by the other."""
    found: list[Span] = []
    for lines in _blocks(text):
        start, end = lines[0][0], lines[-1][1]
        if _follows_opening(text, start) or _precedes_closing(text, end):
            found += _joined(text, lines)
    return found


def _blocks(text: str) -> list[list[Span]]:
    """Stretches of base64 with no words between them."""
    blocks: list[list[Span]] = []
    # An escaped line break is no part of the line that it touches.
    unescaped = text.replace("\\n", " \n").replace("\\r", "  ")
    for start, end in runs(unescaped, _BASE64_MASK, _SHORTEST_PART):
        is_near = bool(blocks) and start - blocks[-1][-1][1] <= REACH
        continues = is_near and _is_a_line_break(text[blocks[-1][-1][1] : start])
        if _is_encoded(text[start:end]) or _is_a_last_line(text, start, end, continues):
            if not continues:
                blocks.append([])
            blocks[-1].append((start, end))
    return blocks


def _is_encoded(line: str) -> bool:
    return len(line) >= _FULL_LINE or (looks.is_random(line) and not looks.is_hexadecimal(line))


def _is_a_last_line(text: str, start: int, end: int, continues: bool) -> bool:
    """It may be too short to judge by its look."""
    if text.startswith(MARK, start - 1) or not text[start:end].strip("0123456789xX"):
        return False
    if continues and text[end - 1] == "=":
        return True
    starts_a_line = text[max(start - 40, 0) : start].rstrip(" \t").endswith(("\n", "\\n"))
    return (continues or starts_a_line) and _precedes_closing(text, end, alone=True)


def _is_a_line_break(gap: str) -> bool:
    """Quotes, line numbers or a file's name may come with one, but no sentence."""
    if "-----" in gap:
        return False
    words = gap.replace("\\n", " ").replace("\\r", " ").split()
    return not any(word.strip(".,").isalpha() for word in words)


def _follows_opening(text: str, start: int) -> bool:
    before = text[max(start - REACH, 0) : start]
    for opening in _OPENINGS:
        head, found, gap = before.rpartition(opening)
        if found and "END " not in head[-20:]:
            return _is_a_line_break(gap) or any(header in gap for header in _HEADERS)
    return False


def _precedes_closing(text: str, end: int, *, alone: bool = False) -> bool:
    gap, found, rest = text[end : end + REACH].partition("-----END ")
    if not found or "PRIVATE KEY" not in rest[:30]:
        return False
    if alone:
        return not gap.replace("\\n", "").replace("\\r", "").strip(" \t\r\n\"'+,>#")
    return _is_a_line_break(gap)


def _joined(text: str, lines: list[Span]) -> list[Span]:
    """One mark for lines that only white space divides."""
    joined = [lines[0]]
    for start, end in lines[1:]:
        gap = text[joined[-1][1] : start]
        if gap.replace("\\n", "").strip():
            joined.append((start, end))
        else:
            joined[-1] = (joined[-1][0], end)
    return joined
