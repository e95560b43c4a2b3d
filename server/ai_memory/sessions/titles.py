"""What to call a piece of work, given the words that describe it."""

import re
from collections.abc import Iterable

MAX_TITLE = 72
UNTITLED = "Untitled session"

_COURTESY = re.compile(
    r"(?i)^(?:(?:hi|hey|hello|ok(?:ay)?|alright|yes|yeah|so|now|please|(?:can|could|would) you"
    r"|help me|let[’']?s|i(?: would|[’']d)? (?:want|need|like) (?:you )?to"
    r"|(?:do you want|would you like|want) me to|(?:shall|should) i|if you want, i can"
    r"|(?:now )?let me|i[’']ll)\b[,!.:]*\s*)+"
)
# A word on the last result, before the request itself.
_REACTION = re.compile(
    r"(?i)^(?:(?:th(?:is|at)(?: is|[’']s)? )?(?:looks )?(?:good|great|fine|nice|perfect"
    r"|amazing|works|thanks|huh|hmm+)[.!,]+ +)+(?=\S)"
)
_SENTENCE_END = re.compile(r"(?<=[^\s.]{2})[.!](?:\s|$)|(?<=\?)\s|[。！]|(?<=？)")
_SHORTEST_SENTENCE = 12
# A line that only introduces a document, then that document's heading.
_INTRODUCED = re.compile(r"\A(?:[^\n]{0,100}[:：]|[^\n]{0,40})\s*\n(?=# \S|## Plan)")
# It ends in a colon, or leads up to a quotation.
_UNFINISHED_LINE = re.compile(r"(:|\w(?= *\n`))[ \t]*\n[\s*-]*")
_PLAN_LABEL = re.compile(r"(?i)^(?:\w+ )?plan(?::| [-–—]) +")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]\n]{0,20}\]")


def title_of(texts: Iterable[str]) -> str:
    """From the first text that gives one."""
    for text in texts:
        prose = re.sub(r"(?s)```.*?(?:```|\Z)", "", text).strip() or text.strip()
        prose = _ATTACHMENT.sub("", _INTRODUCED.sub("", prose))
        for line in _UNFINISHED_LINE.sub(r"\1 ", prose).splitlines():
            line = " ".join(_LINK.sub(r"\1", line).replace("**", "").lstrip("#>-* ").split())
            line = _REACTION.sub("", line)
            if title := _first_sentence(_PLAN_LABEL.sub("", line)):
                return title
    return UNTITLED


def _first_sentence(line: str) -> str:
    request = _COURTESY.sub("", line)
    end = _SENTENCE_END.search(request, _SHORTEST_SENTENCE)
    sentence = request[: end.start() if end else None].rstrip(" .:,")
    if request != line:
        sentence = sentence.rstrip("?")
    if len(sentence) > MAX_TITLE:
        cut = sentence[: MAX_TITLE - 1]
        sentence = (cut.rpartition(" ")[0] if " " in cut[MAX_TITLE // 2 :] else cut) + "…"
    # An identifier keeps its case.
    is_word = re.match(r"[a-z]+(?:\s|$)", sentence)
    return sentence[:1].upper() + sentence[1:] if is_word else sentence
