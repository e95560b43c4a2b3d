"""Asks an agent's transcript whether a task's edits wrote a line. Nothing of it is kept."""

import os
import re
from enum import Enum, auto

from ai_memory.history.past_sessions import Change
from ai_memory.sessions.paths import in_full
from ai_memory.transcripts.written_text import Written, written_in

# A formatter may change these after the edit.
_LAYOUT = re.compile(r"""[\s'",;]+""")
# Shorter texts, such as `return None`, may well be written twice by chance.
_LETTERS_OF_A_RARE_TEXT = 16
_LETTERS_OF_A_FRAGMENT = 6


class Wrote(Enum):
    YES = auto()
    NO = auto()
    UNKNOWN = auto()


def is_rare(text: str) -> bool:
    return _letters(text) >= _LETTERS_OF_A_RARE_TEXT


def did_write(changes: list[Change], line: str, file_text: str) -> Wrote:
    """`changes` are those of one task, and `file_text` is all of the file that has the line."""
    line, file_text = _bare(line), _bare(file_text)
    if not line:
        return Wrote.UNKNOWN
    edits = [_edits_in_transcript(change) for change in changes]
    written = [each for of_change in edits for each in of_change]
    if any(_adds(each, line) for each in written):
        return Wrote.YES
    # A command's edits show no text, and text that the file lacks may have been rewritten.
    is_all_seen = all(edits) and not any(change.edit.is_by_command for change in changes)
    has_survived = any(new in file_text for each in written for new in _new_lines(each))
    return Wrote.NO if is_all_seen and has_survived else Wrote.UNKNOWN


def _edits_in_transcript(change: Change) -> list[Written]:
    session = change.session
    path = os.path.realpath(in_full(change.edit.path, session.worktree))
    written = written_in(session.agent, session.session_id, session.worktree, session.transcript)
    start, end = change.turn_span
    return [each for each in written if each.path == path and start <= each.at < end]


def _adds(written: Written, line: str) -> bool:
    if _bare(written.new).count(line) > _bare(written.old).count(line):
        return True
    # An edit may replace only a part of a line.
    part = _bare(written.new)
    return _letters(part) >= _LETTERS_OF_A_FRAGMENT and part in line


def _new_lines(written: Written) -> set[str]:
    old = set(map(_bare, written.old.split("\n")))
    new = set(map(_bare, written.new.split("\n")))
    return {line for line in new - old if _letters(line) >= _LETTERS_OF_A_FRAGMENT}


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text)


def _letters(text: str) -> int:
    return len(re.findall(r"\w", text))
