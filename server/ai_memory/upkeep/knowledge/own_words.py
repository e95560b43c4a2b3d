"""The sentences of a prompt that its sender wrote, as opposed to pasted."""

import re

from ai_memory.sessions import prompts
from ai_memory.upkeep.prose import without_code

_LONGEST_SENTENCE = 400
# A longer prompt is mostly pasted. Its sender's words are then at its start.
_LONGEST_TYPED = 1_500
_SHORTEST_QUOTATION = 30
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|\.{2,}\s*|(?<=[。！？])")
_LIST_MARK = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.):])\s+")
# People do not type headings, bold text or tables into a prompt. Agents and web pages have them.
_WRITTEN_BY_A_MACHINE = re.compile(
    r"(?m)^\s*(?:#{1,6} |\||<\w)|\*\*\w|\]\(\S+\)|[│─⏺⎿★]|\b(?:High|Medium|Low)(?: Severity|:)"
)
# What follows such a line is somebody else's.
_INTRODUCES_A_PASTE = re.compile(
    r"(?im)\b(?:says?|said|wrote|writes|shows?|prints?|reads|output|log|feedback|page|message|error"
    r"|review|comment|e-?mail|issue|ticket|text|this|following|below)\s*:\s*(?:$|[\"“])"
)
_MENTION = re.compile(r'@"([^"\n]{1,60}?)(?: \(agent\))?"|(?<!\w)@(?=[\w.]+[/.])')
_QUOTED_SENTENCE = re.compile(r'["“][^"”\n]*(?:\s[^"”\s]+){4,}["”]')


def sentences_in(prompt: str, agent_said: str = "") -> list[str]:
    """`agent_said` is the message before, which people copy from when they answer."""
    said = _plain(agent_said)
    found = []
    for line in _own_lines(prompt):
        line = _MENTION.sub(lambda mention: mention[1] or "", _LIST_MARK.sub("", line))
        for sentence in _SENTENCE_END.split(_QUOTED_SENTENCE.sub("…", line)):
            sentence = " ".join(sentence.replace("’", "'").split())
            is_copied = len(sentence) >= _SHORTEST_QUOTATION and _plain(sentence) in said
            if 1 < len(sentence) <= _LONGEST_SENTENCE and not is_copied:
                found.append(sentence)
    return found


def _own_lines(prompt: str) -> list[str]:
    text = without_code(prompt)
    if pasted := _WRITTEN_BY_A_MACHINE.search(text):
        # The line that has the mark is pasted too, unless it is where the paste was put in.
        text = text[: pasted.start()].rpartition("\n")[0]
        text = text.partition("\n\n")[0] if len(prompt) > _LONGEST_TYPED else text
        if len(text) > _LONGEST_SENTENCE:
            return []
    if introduced := _INTRODUCES_A_PASTE.search(text):
        text = text[: introduced.end()]
    if len(text) > _LONGEST_TYPED:
        text = text.partition("\n\n")[0][:_LONGEST_TYPED]
    lines = []
    for line in text.splitlines():
        if prompts.is_machine_line(line):
            break  # Output has plain sentences too, so nothing after its first line is trusted.
        if not line.lstrip().startswith(">") and not line.startswith(("    ", "\t")):
            lines.append(line)
    return lines


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
