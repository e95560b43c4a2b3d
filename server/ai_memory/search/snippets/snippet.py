"""Sentences of one page, joined in the order that it has them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ai_memory.search.documents import Section
from ai_memory.search.snippets.plain_text import plain
from ai_memory.search.snippets.sentences import Sentence, lines_of, sentences_of

_GAP = " … "
_NEXT_ITEM = " · "
_NOTHING_LEFT_OUT = re.compile(r"(?:[-\s>#*+|:`]|\d{1,3}[.)] )*+")
_PUNCTUATION = ".!?:;,。！？：；"
_SHORT_SNIPPET_BYTES = 280


@dataclass
class Snippet:
    section: Section
    size: int = 0  # In bytes, with what joins the sentences.
    _texts: dict[Sentence, str] = field(default_factory=dict)

    def add(self, sentence: Sentence, text: str) -> None:
        self._texts[sentence] = text
        self.size += room_for(text)

    @property
    def text(self) -> str:
        if not self._texts:
            return ""
        sentences = sorted(self._texts)
        first, last = sentences[0], sentences[-1]
        text = self._texts[first] if first.starts_line else f"… {self._texts[first]}"
        for before, sentence in pairwise(sentences):
            text += self._joint(before, sentence) + self._texts[sentence]
        return text if last.ends_line else f"{text} …"

    def _joint(self, first: Sentence, second: Sentence) -> str:
        source = self.section.text
        between = source[first.end : second.start]
        if not _NOTHING_LEFT_OUT.fullmatch(between):
            return _GAP
        if not between and not source[first.end - 1].isspace():
            return ""  # Text without spaces.
        is_same_paragraph = between.strip(" >") in ("", "\n")
        if is_same_paragraph or self._texts[first][-1] in _PUNCTUATION:
            return " "
        return _NEXT_ITEM


def room_for(text: str) -> int:
    return len((text + _GAP).encode())


def short_snippet(section: Section, offset: int) -> Snippet:
    """A few sentences in a row, from the one that holds `offset` on."""
    snippet = Snippet(section)
    for line in lines_of(section.text, section.facts, offset):
        for sentence in sentences_of(section.text, line):
            if sentence.end <= offset:
                continue
            text = plain(section.text[sentence.start : sentence.end])
            if snippet.size and snippet.size + room_for(text) > _SHORT_SNIPPET_BYTES:
                return snippet
            if text:
                snippet.add(sentence, text)
    return snippet
