"""Replaces secrets with a visible mark.

The rules use string methods and no patterns, because importing `re` would slow every hook. Each
looks only a fixed distance from its clue, so time grows in step with the text. A rule's module is
loaded only when one of its clues is there.
"""

from ai_memory_hooks.capture.redaction import clues
from ai_memory_hooks.capture.redaction.clues import MARK, Span

__all__ = ["MARK", "clean", "redact", "redact_between"]

# A mark is shorter than most secrets, so it can bring another within reach of a clue.
_MOST_PASSES = 4
# How much of the neighbouring text can hold the label of a secret.
_CONTEXT = 500


def clean(text: str) -> str:
    """Captured text as it may be stored: no terminal codes, valid Unicode and no secrets."""
    if "\x1b" in text:
        import re

        text = re.sub(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))?", "", text)
    text = text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode()
    return redact(text)


def redact(text: str) -> str:
    for _ in range(_MOST_PASSES):
        redacted = _marked(text, _secrets(text))
        if redacted == text:
            break
        text = redacted
    return text


def redact_between(before: str, text: str, after: str = "") -> str:
    """Redact `text` as it will read between its neighbours, which may hold a secret's label."""
    before = before[-_CONTEXT:]
    inside = []
    for start, end in _secrets(before + text + after[:_CONTEXT]):
        start = max(start - len(before), 0)
        end = min(end - len(before), len(text))
        if start < end:
            inside.append((start, end))
    return redact(_marked(text, inside))


def _secrets(text: str) -> list[Span]:
    # This one letter grows when it is lowered, which would shift every position after it.
    lowered = text.replace("İ", "i").lower()
    spans: list[Span] = []
    if long_words := clues.long_words(text):
        from ai_memory_hooks.capture.redaction import tokens

        spans += tokens.find(text, long_words)
    if labels := clues.labels(text, lowered):
        from ai_memory_hooks.capture.redaction import labelled

        spans += labelled.find(text, labels)
    if programs := clues.programs(lowered):
        from ai_memory_hooks.capture.redaction import commands

        spans += commands.find(text, programs)
    if known_calls := clues.calls(lowered):
        from ai_memory_hooks.capture.redaction import calls

        spans += calls.find(text, known_calls)
    if clues.has_address(text):
        from ai_memory_hooks.capture.redaction import addresses

        spans += addresses.find(text)
    if clues.has_private_key(text):
        from ai_memory_hooks.capture.redaction import private_keys

        spans += private_keys.find(text)
    return spans


def _marked(text: str, spans: list[Span]) -> str:
    """Spans that touch or overlap get one mark."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += (text[position:start], MARK)
        position = max(position, end)
    return "".join(pieces) + text[position:]
