"""Splits a command line into steps, and tells what becomes of each one's output and exit code."""

import posixpath
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from ai_memory.sessions.commands.launchers import without_launchers
from ai_memory_hooks.capture import shell

Words = tuple[str, ...]

_FOLDER_CHANGERS = ("cd", "pushd", "set-location", "push-location")
_MOST_NESTED_SHELLS = 3


@dataclass(frozen=True, kw_only=True)
class ShellStep:
    typed: Words  # With its launchers and redirections.
    words: Words  # Without them.
    variables: Words = ()  # The `NAME=value` before it.
    folder: str = ""
    host: str = ""  # The container or package that a launcher ran it in.
    filters: tuple[Words, ...] = ()  # The commands that its output is piped through.
    is_fed: bool = False  # Another command's output is piped into it.
    then: str = ";"  # What follows its pipeline: `&&`, `||`, `&` or `;`.
    ends_line_if_failed: bool = False  # So an exit code of 0 shows that it passed.
    is_substituted: bool = False  # It ran inside `$(…)`.

    @property
    def program(self) -> str:
        return shell.program_name(self.words[0])

    @property
    def is_lookup(self) -> bool:
        is_question = self.words[-1] == "--version" or "--help" in self.words
        is_short_question = self.words[1:] in (("-h",), ("-V",), ("version",), ("help",))
        is_setup = self.words[0] in ("source", ".")
        return is_question or is_short_question or is_setup or shell.is_lookup(list(self.words))

    @property
    def started_as(self) -> Words:
        """Its launchers and its program, as they were typed: `uv run pytest`."""
        typed = _without_redirections(self.typed)
        arguments = len(self.words) - 1
        return typed[: len(typed) - arguments]

    @property
    def output_files(self) -> list[str]:
        return [name for mark, name in pairwise(self.typed) if mark in (">", ">>")]

    @property
    def is_output_diverted(self) -> bool:
        return bool(self.output_files) or "2>" in self.typed or self.is_substituted

    @property
    def text(self) -> str:
        """The step alone, as one would type it."""
        return " ".join(map(_quoted, _without_redirections(self.typed)))


@lru_cache(maxsize=1024)
def steps_of(command: str, folder: str = "", depth: int = 0) -> tuple[ShellStep, ...]:
    steps: list[ShellStep] = []
    for step in _connected(command):
        if step.program in _FOLDER_CHANGERS and len(step.words) > 1:
            folder = joined(folder, step.words[-1])
        step = replace(step, folder=joined(folder, step.folder))
        script = shell.inline_script(list(step.words))
        if script and depth < _MOST_NESTED_SHELLS:
            steps += [_inside(step, inner) for inner in steps_of(script, step.folder, depth + 1)]
        else:
            steps.append(step)
    return tuple(steps)


def joined(folder: str, path: str) -> str:
    """A path from the root of the checkout, which is itself the empty path."""
    full = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if full == "." else full


def _connected(command: str) -> list[ShellStep]:
    """Read from the end, since what follows a step decides what becomes of it."""
    stops_at_failure = re.search(r"\bset -\w*e", command) is not None
    pipes_keep_failure = "pipefail" in command
    steps: list[ShellStep] = []
    filters: tuple[Words, ...] = ()
    group_filters: tuple[Words, ...] = ()
    then = ";"
    reaches_end = True  # Whether a failure here would be the exit code of the whole line.
    is_last = True
    for typed, operator in reversed(shell.commands_with_operators(command)):
        step = _bare_step(tuple(typed))
        if operator == shell.SUBSTITUTED:
            steps.append(replace(step, is_substituted=True))
            continue
        connector = _connector(operator)
        if connector == "|" and not is_last:
            following = _last_unsubstituted(steps)
            filters = (steps[following].words, *filters)
            steps[following] = replace(steps[following], is_fed=True)
            if not operator.startswith("|"):  # As in `(a && b) | tail`, which pipes both.
                group_filters = filters
        else:
            filters, then = group_filters, connector
            goes_on_if_failed = then != "&&" and not is_last and not stops_at_failure
            if goes_on_if_failed or then in ("&", "||"):
                reaches_end = False
        ends_line = reaches_end and (pipes_keep_failure or not filters)
        steps.append(replace(step, filters=filters, then=then, ends_line_if_failed=ends_line))
        is_last = False
    return steps[::-1]


def _last_unsubstituted(steps: list[ShellStep]) -> int:
    return max(place for place, step in enumerate(steps) if not step.is_substituted)


def _connector(operator: str) -> str:
    for mark in ("&&", "||", "|"):
        if mark in operator:
            return mark
    return "&" if operator.lstrip(")").startswith("&") else ";"


def _bare_step(typed: Words) -> ShellStep:
    launched = without_launchers(_without_redirections(typed))
    # `command -v x` asks about x and does not run it.
    words = typed if typed[:2] == ("command", "-v") else tuple(launched.words)
    return ShellStep(
        typed=typed,
        words=words or ("true",),
        variables=tuple(launched.variables),
        folder=launched.folder,
        host=launched.host,
    )


def _inside(shell_step: ShellStep, inner: ShellStep) -> ShellStep:
    return replace(
        inner,
        typed=shell_step.typed if shell_step.host else inner.typed + _redirections(shell_step),
        host=inner.host or shell_step.host,
        filters=inner.filters + shell_step.filters,
        ends_line_if_failed=inner.ends_line_if_failed and shell_step.ends_line_if_failed,
    )


def _redirections(step: ShellStep) -> Words:
    words: list[str] = []
    for mark, target in pairwise(step.typed):
        if mark in shell.REDIRECTIONS:
            words += [mark, target]
    return tuple(words)


def _without_redirections(words: Words) -> Words:
    return tuple(
        word
        for previous, word in pairwise(("", *words))
        if word not in shell.REDIRECTIONS and previous not in shell.REDIRECTIONS
    )


def _quoted(word: str) -> str:
    if not re.search(r"""[\s'"|&;()<>]""", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
