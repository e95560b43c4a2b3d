"""Picks the words that best say why a change was made. They are quoted, and never reworded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ai_memory.history.past_sessions import Change
from ai_memory.sessions.commit_messages import body_of
from ai_memory.sessions.tasks import Task

_LONGEST_QUOTE = 600
_SHORTEST_REASON = 25  # "Done." and "All tests pass." explain nothing.
_CODE_BLOCK = re.compile(r"(?s)```.*?(?:```|\Z)")
_HEADING_OR_TABLE = re.compile(r"(?m)^\s*(?:#+ .*|\|.*|[-*_─]{3,}|\*\*[^*\n]+\*\*:?)\s*$")
_GIVES_CAUSE = re.compile(
    r"(?i)\b(?:because|since|so that|root cause|the (?:cause|problem|issue|bug|reason)|caus(?:ed|es"
    r"|ing)|instead of|rather than|otherwise|to (?:avoid|prevent)|due to|no longer)\b|, so\b"
)
_ANNOUNCES_STEP = re.compile(r"(?i)(?:^|[.!] )(?:now|next|let me|let[’']s|I[’']ll|I[’']m \w+ing)\b")
_FILE_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?!https?:)[^()\s]{1,400}\)")
_PATH_OR_CODE = re.compile(r"`[^`\n]*`|\S*\w[./]\w\S*")
_SENTENCE_END = re.compile(r"[.!?。](?=\s)|\n")


@dataclass(frozen=True)
class Reason:
    text: str
    source: Literal["commit", "agent"]


def reason_for(change: Change, commit_message: str) -> Reason | None:
    body = body_of(commit_message)
    said = max(_agents_words(change), key=lambda pair: pair[0], default=None)
    if body and (_GIVES_CAUSE.search(body) or not said or not _GIVES_CAUSE.search(said[1])):
        return Reason(opening_of(body), "commit")
    return Reason(opening_of(said[1]), "agent") if said else None


def result_of(task: Task) -> str | None:
    """The start of the agent's last reply."""
    for turn in reversed(task.turns):
        first = next(_paragraphs(turn.last_words), None)
        if first and turn.is_finished and not turn.from_agent:
            return opening_of(first)
    return None


def what_it_answered(task: Task) -> str | None:
    """For a request such as "yes, do that": the end of what the agent had said before it."""
    request = task.request
    paragraphs = list(_paragraphs(request.before)) if request.needs_context else []
    return opening_of(paragraphs[-1]) if paragraphs else None


def opening_of(text: str, limit: int = _LONGEST_QUOTE) -> str:
    """Cut after a sentence, if one ends in the second half."""
    if len(text) <= limit:
        return text
    ends = [end.end() for end in _SENTENCE_END.finditer(text, limit // 2, limit)]
    return f"{text[: ends[-1] if ends else limit].rstrip()} […]"


def _agents_words(change: Change) -> Iterator[tuple[int, str]]:
    """The paragraphs of the change's turn that bear on it, each with a score."""
    turn = change.edit.turn
    file_name = change.name.rpartition("/")[2]
    other_names = {path.rpartition("/")[2] for path in turn.files} - {file_name}
    for message in reversed(turn.messages):
        led_to_edit = message.text == change.edit.words_before
        for place, paragraph in enumerate(_paragraphs(message.text)):
            names_file = file_name in paragraph
            if not names_file and any(name in paragraph for name in other_names):
                continue
            gives_cause = _GIVES_CAUSE.search(paragraph) is not None
            if not gives_cause and (_ANNOUNCES_STEP.search(paragraph) or _only_points(paragraph)):
                continue
            opens_reply = message.ends_turn and place == 0
            # In a turn that changed one file, all of the reply is about that file.
            is_about_it = led_to_edit or (message.ends_turn and not other_names)
            if names_file or opens_reply or is_about_it:
                yield 3 * gives_cause + 2 * names_file + opens_reply, paragraph


def _only_points(paragraph: str) -> bool:
    """As in "The code is in `src/pay.py` and `src/cart.py`", which is mostly names."""
    return len(_PATH_OR_CODE.sub("", paragraph)) * 2 < len(paragraph)


def _paragraphs(text: str) -> Iterator[str]:
    """Prose only. A line that ends in a colon stays with what it introduces."""
    introduction = ""
    for part in _CODE_BLOCK.split(_FILE_LINK.sub(r"\1", text)):
        for paragraph in re.split(r"\n\s*\n", _HEADING_OR_TABLE.sub("\n", part)):
            paragraph = f"{introduction}\n{paragraph.strip()}".strip()
            introduction = paragraph if paragraph.endswith(":") else ""
            if not introduction and len(paragraph) >= _SHORTEST_REASON:
                yield paragraph
        if len(introduction) >= _SHORTEST_REASON:
            yield introduction
        introduction = ""
