"""Finds the red and green signs in a command's output."""

import re
from functools import cache, cached_property

from ai_memory.sessions.commands.false_starts import (
    NO_TESTS_RAN,
    OBSTACLE_IN_LOWER_CASE,
    SOME_TESTS_RAN,
)
from ai_memory.sessions.commands.formats import FORMATS
from ai_memory.sessions.commands.formats.output_format import OutputFormat
from ai_memory.sessions.commands.runners import Purpose

_LONGEST_LINE = 480
_COUNT_OF_FAILED = r"\b[1-9]\d* (?:failed|failing|failures?)\b"
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What pnpm, turbo, mise, docker compose and docker build put before each line that they pass on.
_PREFIX = re.compile(
    r"(?:[\w@/.-]+[ :](?:test|build|lint|check|type-?check)[\w:-]*:"
    r"|\[(?!info|error|warn|success)[a-z][\w:-]*\]|[\w.-]+[-_]\d+ +\||#\d+ \d+\.\d+)(?: |$)"
)
# What an agent adds to the output.
_AGENT_NOTE = re.compile(
    r"\(\w+ completed with no output\)|\(no output\)|Shell cwd was reset to .*|Exit code \d+"
    r"|Command exited with code \d+|Debugger attached\.|Waiting for the debugger to disconnect\.+"
)


class Output:
    def __init__(self, text: str) -> None:
        # A progress bar redraws its line after a carriage return; only the last drawing counts.
        drawn = [line.rstrip().rpartition("\r")[2] for line in text.split("\n")]
        plain = [_TERMINAL_CODE.sub("", line)[:_LONGEST_LINE] for line in drawn]
        self.printed = [line for line in plain if not _AGENT_NOTE.fullmatch(line)]
        self.lines = [_without_prefix(line) for line in self.printed]
        self.text = "\n".join(line.strip().replace("\t", " ") for line in self.lines).strip()

    @property
    def last_line(self) -> str:
        return self.text.rpartition("\n")[2]

    def shows(self, sign: str) -> bool:
        return bool(sign) and _compiled(sign).search(self.text) is not None

    def captured_by(self, sign: str) -> list[str]:
        return _compiled(sign).findall(self.text) if sign else []

    def mentions(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.MULTILINE) is not None

    @property
    def shows_obstacle(self) -> bool:
        return re.search(OBSTACLE_IN_LOWER_CASE, self.text.lower()) is not None

    @cached_property
    def red_formats(self) -> list[OutputFormat]:
        """The tools whose failure it shows. A mere hint counts only after the others."""
        sure = [each for each in FORMATS if self.shows(each.failed) or self.shows(each.error)]
        return sure + [each for each in FORMATS if each not in sure and self.shows(each.hint)]

    @property
    def has_red_verdict(self) -> bool:
        return any(self.shows(each.failed) for each in self.red_formats)

    @property
    def has_errors(self) -> bool:
        return any(self.shows(each.error) for each in self.red_formats)

    @property
    def failed_tests(self) -> list[str]:
        names = []
        for each in self.red_formats:
            names += self.captured_by(each.test_name)
        return names

    @property
    def failed_places(self) -> list[str]:
        """The files or packages of the failed tests."""
        places = []
        for each in self.red_formats:
            places += self.captured_by(each.test_place)
        return places

    @property
    def has_failed_tests(self) -> bool:
        # Asked of every failure, so it stops at the first tool that names a test.
        for each in FORMATS:
            if self.shows(each.test_name) and self._is_red_for(each):
                return True
        return self.mentions(_COUNT_OF_FAILED)

    def _is_red_for(self, tool: OutputFormat) -> bool:
        return self.shows(tool.failed) or self.shows(tool.error) or self.shows(tool.hint)

    def green_formats(self, *, with_parts: bool) -> list[OutputFormat]:
        return [
            each
            for each in FORMATS
            if self.shows(each.passed) or (with_parts and self.shows(each.part_passed))
        ]

    @property
    def ran_no_tests(self) -> bool:
        """In a workspace, one package without tests says nothing of the others."""
        if not self.shows(NO_TESTS_RAN) or self.shows(SOME_TESTS_RAN):
            return False
        greens = self.green_formats(with_parts=True)
        return not any(each.purpose is Purpose.TEST for each in greens)


def _without_prefix(line: str) -> str:
    prefix = _PREFIX.match(line)
    return line[prefix.end() :] if prefix else line


@cache
def _compiled(sign: str) -> re.Pattern[str]:
    flags = re.MULTILINE
    if sign.startswith("(?i)"):  # Python allows this only at the very start of a pattern.
        sign = sign.removeprefix("(?i)")
        flags |= re.IGNORECASE
    return re.compile(f"^(?:{sign})", flags)
