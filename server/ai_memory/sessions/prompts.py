"""Reads a user's prompts: which state a goal, which correct one, and what to call the work."""

import re
from collections.abc import Iterable

MAX_TITLE = 72
UNTITLED = "Untitled session"

_FILLER_WORD = (
    r"y(?:es|ep|eah)?|ok(?:ay)?|sure|thanks?(?: you)?|great|good|nice|cool|perfect|lgtm|hi|hello"
    r"|hey|please|now|and|go(?: on| ahead)?|do it|continue|carry on|keep going|proceed|resume|next"
    r"|(?:try )?again|(?:from )?where (?:\w+ ){1,3}(?:left off|stopped)|pick up"
    r"|the (?:work|task|handoff)|继续|好的?|是的?|可以|谢谢|你好|请"
)
_FILLER = re.compile(rf"(?i)(?:(?:{_FILLER_WORD})\W*)*")
_MAX_FILLER_LENGTH = 60
_CORRECTION = re.compile(
    r"(?i)^\W*(?:no|nope|wait|stop|hold on|but)\b|\b(?:actually|instead|rather|wrong|mistake"
    r"|don[’']?t|do not|never|always|must|not|revert|undo|scratch that|forget|i meant|correction"
    r"|changed? (?:of plan|my mind)|on second thought|turns out)\b"
    r"|不要|不对|不是|别|改成|改用|其实|错了|必须"
)
_COURTESY = re.compile(
    r"(?i)^(?:(?:hi|hey|hello|ok(?:ay)?|so|please|(?:can|could|would) you|help me|let[’']?s|"
    r"i(?: would|[’']d)? (?:want|need|like) (?:you )?to)\b[\s,!.:]*)+"
)
_SENTENCE_END = re.compile(r"(?<=[^\s.]{2})[.!](?:\s|$)|(?<=\?)\s|[。！]|(?<=？)")
_SHORTEST_SENTENCE = 12


def is_filler(prompt: str) -> bool:
    """A word such as "continue", or a message that the agent's program sends as a prompt."""
    is_short = len(prompt) <= _MAX_FILLER_LENGTH
    return prompt.startswith("<task-notification>") or (
        is_short and bool(_FILLER.fullmatch(prompt))
    )


def is_correction(prompt: str) -> bool:
    return _CORRECTION.search(prompt) is not None


def title_of(prompts: Iterable[str]) -> str:
    said = [prompt for prompt in prompts if prompt.strip()]
    for prompt in [*(prompt for prompt in said if not is_filler(prompt)), *said]:
        prose = re.sub(r"(?s)```.*?(?:```|\Z)", "", prompt).strip() or prompt.strip()
        for line in prose.splitlines():
            if title := _first_sentence(" ".join(line.lstrip("#>-* ").split())):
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
