"""The kinds of page that hold knowledge, as their front matter spells them."""

from enum import StrEnum


class Kind(StrEnum):
    RULE = "rule"
    DECISION = "decision"
    GOTCHA = "gotcha"  # A problem that the user reported.
    LESSON = "lesson"  # A command that failed.
    COMMAND = "procedure"
