"""The sentences in which someone speaks for themselves: no code, no quotation, no question."""

import re
from collections.abc import Iterator

from ai_memory.wiki.markdown import FENCED

MAX_SENTENCE = 200

_FENCED = re.compile(FENCED, re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")
_LEADER = re.compile(r"^\s*(?:#{1,6}|[-*+]|\d{1,3}[.)])\s+")
_NOT_A_STATEMENT = re.compile(r'[?？"“”「」]|是否|吗|呢')
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")


def without_code(text: str) -> str:
    return _FENCED.sub("", text)


def lines_of(text: str) -> Iterator[str]:
    for line in _WRAPPED.sub(" ", without_code(text)).splitlines():
        if not line.lstrip().startswith((">", "|", "<")) and not line.startswith(("    ", "\t")):
            yield line


def sentences_of(line: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_LEADER.sub("", line[:10_000])):
        sentence = " ".join(sentence.replace("**", "").replace("’", "'").split())
        if 0 < len(sentence) <= MAX_SENTENCE and not _NOT_A_STATEMENT.search(sentence):
            yield sentence
