"""A page in a line or two, for an agent. It goes by the text, so a person's edits count."""

import re

from ai_memory.common.text import one_line
from ai_memory.upkeep.knowledge.passages import clipped
from ai_memory.upkeep.matching.cues import topic_of
from ai_memory.wiki.page import Page

_LONGEST_GIST = 700
_SOURCES = re.compile(r"(?m)^(?:From|Seen in [\d,]+ sessions:) .*?\.(?: (?=Commit )|$)")
_TITLE = re.compile(r"\A\s*# .*")
_QUOTE_MARK = re.compile(r"(?m)^> ?")


def gist_of(page: Page) -> str:
    """Without its title."""
    if page.summary:
        return one_line(page.summary, _LONGEST_GIST)
    text = _TITLE.sub("", page.body[: 10 * _LONGEST_GIST])
    if topic_of(page):
        text = _SOURCES.sub("", text)
    return clipped(plain(_QUOTE_MARK.sub("", text)), _LONGEST_GIST)


def plain(text: str) -> str:
    """On one line, and without what only keeps Markdown from acting on it."""
    text = re.sub(r"(`+).*?\1|\\([\[\]%#`~(:$>])", lambda found: found[2] or found[0], text)
    return " ".join(text.replace("&lt;", "<").split())
