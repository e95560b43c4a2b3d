"""Shortens prose to a line, keeping the sentences that say most."""

import re
from collections.abc import Callable

from ai_memory.common.text import shortened, size
from ai_memory.sessions.prompts import sounds_like_instruction

_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?!https?:)[^()\s]{1,400}\)")
_DECORATION = re.compile(
    r"(?m)[─-╿]+|^[ |:*=_-]{3,}$"  # Rules, and the frames of tables and drawings.
    r"|^ *#{1,6} |^ *```\w*"
)
_BOLD = re.compile(r"(?<![\w*/])\*\*(?=[^\s/*])([^\n*]{1,200})\*\*")
_CODE_BLOCK = re.compile(r"(?ms)^ *```.*?^ *```")
_LONGEST_KEPT_BLOCK = 200
_SENTENCE_END = re.compile(r"\n|(?<=[^\d\s][.!?]) |(?<=[。！？])")
_GAP = "[…]"
# These only say which sentences to keep first. Any other is kept as far as there is room.
_FINDING = re.compile(
    r"(?i)\b(?:because|cause[ds]?|(?:issue|problem|bug|reason) (?:is|was)|turns out|instead"
    r"|revert\w*|denied|cannot|can[’']t|(?:does|did|wo|would|could)(?:n[’']t| not)|remain\w*|still"
    r"|next step|porque|parce que|weil|потому)\b|因为|原因"
)


def states_a_finding(text: str) -> bool:
    return _FINDING.search(text) is not None


def message_line(text: str, limit: int) -> str:
    """An agent's message without its layout. Long code goes first if it does not fit."""
    if size(line := " ".join(_bare(text).split())) <= limit:
        return line
    return _excerpt(_bare(_CODE_BLOCK.sub(_short_block, text)), limit, states_a_finding)


def prompt_line(text: str, limit: int) -> str:
    """The user's words stay as they were typed."""
    return _excerpt(text, limit, sounds_like_instruction)


def closing_words(text: str, limit: int) -> str:
    """The end of a message, where an agent puts its question."""
    sentences = _sentences(_bare(_CODE_BLOCK.sub("", text)))
    kept = sentences[-1:]
    for sentence in reversed(sentences[:-1]):
        if size(" ".join([sentence, *kept])) > limit:
            kept.insert(0, _GAP)
            break
        kept.insert(0, sentence)
    return shortened(" ".join(kept), limit + size(_GAP) + 1)


def _excerpt(text: str, limit: int, is_telling: Callable[[str], bool]) -> str:
    """The first and last sentences, then the telling ones, then from the start on."""
    sentences = _sentences(text)
    if size(whole := " ".join(sentences)) <= limit:
        return whole
    places = range(len(sentences))
    telling = [place for place in places if is_telling(sentences[place])]
    kept: set[int] = set()
    room = limit
    for place in dict.fromkeys([0, *telling, places[-1], *places]):
        cost = size(sentences[place]) + 1
        if kept.isdisjoint((place - 1, place + 1)):
            cost += size(_GAP) + 1
        elif cost > room and place not in telling:
            break  # Short scraps from further on would say nothing.
        if cost <= room:
            kept.add(place)
            room -= cost
    if 0 not in kept or room > limit // 2:
        return shortened(whole, limit)
    words = []
    for place in places:
        if place in kept:
            words.append(sentences[place])
        elif place - 1 in kept:
            words.append(_GAP)
    return " ".join(words)


def _sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def _bare(text: str) -> str:
    return _DECORATION.sub("", _BOLD.sub(r"\1", _LINK.sub(r"\1", text)))


def _short_block(block: re.Match[str]) -> str:
    return block[0] if len(block[0]) <= _LONGEST_KEPT_BLOCK else "[code]"
