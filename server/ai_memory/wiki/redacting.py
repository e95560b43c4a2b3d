"""Redacts the lines that a patch adds, and finds the redacted lines to tell a writer of."""

from itertools import groupby

from ai_memory.wiki.page import RedactedLine, decode
from ai_memory_hooks.capture.redaction import MARK, redact_between

_LINES_OF_CONTEXT = 20
_LONGEST_SHOWN = 200


def in_new_lines(old: bytes, new: bytes) -> bytes:
    """Lines that the page already had stay as they are, but may label a secret in a new one."""
    known = set(old.splitlines())
    lines = new.splitlines(keepends=True)
    pieces = []
    start = 0
    for is_known, group in groupby(lines, lambda line: line.rstrip(b"\r\n") in known):
        end = start + len(list(group))
        text = _text(lines[start:end])
        if not is_known:
            before = _text(lines[max(start - _LINES_OF_CONTEXT, 0) : start])
            text = redact_between(before, text, _text(lines[end : end + _LINES_OF_CONTEXT]))
        pieces.append(text)
        start = end
    return "".join(pieces).encode()


def changed_lines(as_given: bytes, saved: bytes) -> tuple[RedactedLine, ...]:
    given = set(decode(as_given).split("\n"))
    changed = []
    for number, line in enumerate(decode(saved).split("\n"), 1):
        if MARK in line and line not in given:
            start = max(line.index(MARK) - _LONGEST_SHOWN // 2, 0)
            changed.append(RedactedLine(number, line[start : start + _LONGEST_SHOWN]))
    return tuple(changed)


def _text(lines: list[bytes]) -> str:
    return b"".join(lines).decode()
