"""Cuts a section into the lines and sentences that a snippet can be made of."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ai_memory.search.facts import PageFacts
from ai_memory.search.passages import cut
from ai_memory.search.snippets.plain_text import BLOCK_MARKS

_LONGEST_SENTENCE_BYTES = 280
# A line that starts in lower case goes on from the one above: the text was wrapped.
_LINE = re.compile(r">.*(?:\n> [a-z].*)*|.+(?:\n *[a-z].*)*")
_SENTENCE_END = re.compile(
    r"""[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)["”)*]*\s+(?![a-z])|\.\.\s+|[。！？]"""
)
# A fence, a rule, the line under a table's head, or a drawn line with a short caption.
_ONLY_MARKUP = re.compile(r"[>\s]*+(?:(?:```|~~~)[\w`~]*+|[-|:*\s]{3,}+|[^─]{0,16}+─{8,}+`?)?\s*")
# What a session's page puts above a reply or a plan.
_MESSAGE_LABEL = re.compile(r"\*\*The (?:agent|user)[^*]*:\*\*$")
# The rest of its frame, which repeats its words or reads the same on every page.
_SESSION_FRAME = re.compile(
    r"#{1,3} |\*The user interrupted|\*\*Checks, |[\w -]{1,30}, \d{4}-\d\d-\d\d \d\d:\d\d "
)
# How a page that quotes sessions says whose words they are, and where they come from.
_CREDIT = re.compile(
    r"[\w ,-]{1,50} (?:said|says):$|(?:From|Seen in \d+ sessions:) \[\[[^\]]*/sessions/"
)


class Line(NamedTuple):
    """Offsets are in the section's text."""

    start: int
    end: int
    message_start: int | None  # Of the request, reply or note that it is part of.


class Sentence(NamedTuple):
    start: int
    end: int
    starts_line: bool
    ends_line: bool


def lines_of(text: str, facts: PageFacts, offset: int = 0) -> Iterator[Line]:
    """The lines that say something, from the one that holds `offset` on."""
    is_session = facts.is_session
    title = f"# {facts.title}"  # The hit shows it already.
    message_start = None if is_session else 0
    was_quoted = False
    for found in _LINE.finditer(text, text.rfind("\n", 0, offset) + 1):
        line, (start, end) = found[0], found.span()
        is_quoted = line[0] == ">"
        if is_quoted and not was_quoted:
            message_start = start
        elif is_session and was_quoted and not is_quoted:
            message_start = None
        was_quoted = is_quoted
        if is_session and _MESSAGE_LABEL.match(line):
            message_start = end
        elif is_session and _SESSION_FRAME.match(line):
            message_start = None
        elif facts.is_knowledge and _CREDIT.match(line):
            continue
        elif line != title and not _ONLY_MARKUP.fullmatch(line):
            yield Line(start, end, message_start)


def sentences_of(text: str, line: Line) -> list[Sentence]:
    marks = BLOCK_MARKS.match(text, line.start, line.end)
    first = start = marks.end() if marks else line.start
    ends = [found.end() for found in _SENTENCE_END.finditer(text, start, line.end)]
    sentences = []
    for sentence_end in [*ends, line.end]:
        for piece in _short_pieces(text[start:sentence_end]):
            end = start + len(piece)
            sentences.append(Sentence(start, end, start == first, end == line.end))
            start = end
    return sentences


def _short_pieces(sentence: str) -> Iterable[str]:
    size = len(sentence.encode())
    if size > _LONGEST_SENTENCE_BYTES:
        return cut(sentence, _LONGEST_SENTENCE_BYTES * len(sentence) // size)
    return [sentence] if sentence else []
