"""Cuts a page's body into the stretches that ranking and embedding look at."""

import re
from collections.abc import Iterator

# A long page is indexed as several sections, so that one good part of it is not drowned
# by the rest, and so that ranking it takes bounded time.
_SECTION_CHARACTERS = 24_000
_PASSAGE_CHARACTERS = 600

# Session pages put the user's words in block quotes; a pasted chat labels each speaker.
_LABEL = r"(?:\*\*)?(?i:{})(?::\*\*|\*\*:|:)"
_USER = _LABEL.format("user|human|me")
_AGENT = _LABEL.format("assistant|agent|ai|claude|codex|chatgpt|gemini")
_OWN_WORDS = re.compile(rf"\n((?:>.*(?:\n>.*)*)|{_USER}.*(?:\n(?!{_AGENT}|#).*)*)")


def sections(body: str) -> list[str]:
    return list(cut(body, _SECTION_CHARACTERS))


def passages(section: str) -> Iterator[tuple[int, str]]:
    """Short texts of one speaker each, with the number of words that come before them."""
    before = 0
    for stretch in by_speaker(section):
        for piece in cut(stretch.strip(), _PASSAGE_CHARACTERS):
            if words := piece.split():
                yield before, " ".join(words)
                before += len(words)


def by_speaker(text: str) -> list[str]:
    """Stretches that alternate: others' words at even places, the user's own at odd ones."""
    return _OWN_WORDS.split("\n" + text)


def cut(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` characters, each ending at the strongest break in its last half."""
    start = 0
    while len(text) - start > size:
        end = start + size
        for mark in ("\n\n", "\n", ". ", "。", " "):
            if (found := text.rfind(mark, start + size // 2, end)) >= 0:
                end = found + len(mark)
                break
        yield text[start:end]
        start = end
    yield text[start:]
