"""A commit's message: how it is kept, and how it is found in the command that made the commit."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ai_memory.common.text import shortened
from ai_memory.sessions.commands.steps import steps_of
from ai_memory_hooks.capture.redaction import clean

_MAX_MESSAGE_BYTES = 2_000
_LONGEST_COMMAND = 50_000
_TRAILER = re.compile(r"[A-Z]\w*(?:-\w+)+: .*|\s*")
_RUNS_COMMIT = re.compile(r"\bgit\b.*\bcommit\b")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*\\?['"]?([A-Za-z_][\w.-]*)""")
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|--message")


def fit_to_keep(message: str) -> str:
    """Without trailers. Redacted before it is cut, so that no half of a secret is left."""
    lines = message.strip().split("\n")
    while len(lines) > 1 and _TRAILER.fullmatch(lines[-1]):
        lines.pop()
    return shortened(clean("\n".join(lines)), _MAX_MESSAGE_BYTES)


def subject_of(message: str) -> str:
    """As git prints it: the first paragraph, on one line."""
    return " ".join(message.strip().partition("\n\n")[0].split())


def body_of(message: str) -> str:
    return message.strip().partition("\n\n")[2].strip()


def messages_in(command: str) -> tuple[str, ...]:
    """The texts that a command line gives to `git commit`."""
    if "commit" not in command or len(command) > _LONGEST_COMMAND:
        return ()
    return tuple(map(fit_to_keep, [*_here_documents(command), *_message_options(command)]))


def with_body(subject: str, messages: Iterable[str]) -> str:
    """The message that has the subject which git printed. With none, that subject alone."""
    for message in messages:
        if subject_of(message) == subject_of(subject):
            return message
    return subject


def _here_documents(command: str) -> Iterator[str]:
    lines = iter(command.split("\n"))
    for line in lines:
        if not (opening := _HERE_DOCUMENT.search(line)):
            continue
        document = []
        for inner in lines:
            if inner.strip() == opening[1]:
                break
            document.append(inner)
        # Any other here-document is a file's content, which is not ours to keep.
        if _RUNS_COMMIT.search(line):
            yield "\n".join(document)


def _message_options(command: str) -> Iterator[str]:
    for step in steps_of(command):
        if step.program != "git" or "commit" not in step.words:
            continue
        paragraphs = []
        for before, word in pairwise(step.words):
            if _MESSAGE_OPTION.fullmatch(before):
                paragraphs.append(word)
            elif word.startswith("--message="):
                paragraphs.append(word.removeprefix("--message="))
        if paragraphs:
            yield "\n\n".join(paragraphs)
