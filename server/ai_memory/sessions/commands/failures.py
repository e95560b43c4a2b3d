"""Follows each failed command until something shows that it passes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ai_memory.sessions.commands.error_lines import failed_format
from ai_memory.sessions.commands.invocation import Invocation, invocations
from ai_memory.sessions.events import Command, Outcome

WITHHELD = "[a command that capture policy withheld]"
_NOT_RUNNABLE = (126, 127)
_FAILED_TEST = re.compile(r"^(?:FAILED|ERROR|FAIL) +(\S+)")


@dataclass
class Failure:
    command: Command  # Its latest failing run.
    run: Invocation
    attempts: int = 1
    edits: dict[str, None] = field(default_factory=dict)  # Since it first failed, in order.
    is_edited_since: bool = False  # Since its latest run.
    partial_pass: str = ""  # A later, narrower run that passed.
    partial_pass_had_its_tests: bool = False
    passed_with: str = ""

    @property
    def is_slip(self) -> bool:
        """A mistyped command or a scrap of inline code, and no part of the work."""
        is_mistyped = self.command.exit_code in _NOT_RUNNABLE and not self.run.is_check
        return is_mistyped or self.run.is_throwaway


class Failures:
    def __init__(self) -> None:
        self.open: list[Failure] = []
        self.fixed: list[Failure] = []

    def note_edits(self, paths: tuple[str, ...]) -> None:
        for failure in self.open if paths else ():
            failure.edits |= dict.fromkeys(paths)
            failure.is_edited_since = True

    def note_withheld_success(self) -> None:
        """It may well be the one that failed. Nothing else could ever clear that."""
        self.open = [failure for failure in self.open if failure.command.command != WITHHELD]

    def note_command(self, command: Command) -> None:
        runs = invocations(command.command, command.folder)
        if any(run.runner == "git stash" for run in runs[:-1]):
            return  # It tried the code as it was before, which says nothing of the work.
        if runs and command.outcome is Outcome.FAILED:
            self._note_failure(command, _blamed(runs, command))
        elif command.outcome is Outcome.PASSED:
            self.open = [failure for failure in self.open if not failure.is_slip]
            for failure in list(self.open):
                self._note_pass(failure, command, runs)

    def _note_failure(self, command: Command, run: Invocation) -> None:
        failure = Failure(command, run)
        for earlier in [earlier for earlier in self.open if run.includes(earlier.run)]:
            self.open.remove(earlier)
            failure.attempts += earlier.attempts
            failure.edits |= earlier.edits
        self.open.append(failure)

    def _note_pass(self, failure: Failure, command: Command, runs: Sequence[Invocation]) -> None:
        if any(run.includes(failure.run) for run in runs):
            failure.passed_with = command.command
            self.open.remove(failure)
            self.fixed.append(failure)
        elif akin := [run for run in runs if run.is_akin_to(failure.run)]:
            tests = [
                found[1] for line in failure.command.errors if (found := _FAILED_TEST.match(line))
            ]
            had_its_tests = bool(tests) and all(akin[0].reaches(test) for test in tests)
            if had_its_tests or not failure.partial_pass_had_its_tests:
                failure.partial_pass = command.command
                failure.partial_pass_had_its_tests = had_its_tests


def _blamed(runs: Sequence[Invocation], command: Command) -> Invocation:
    """Of `ruff check && pytest`, the one whose errors these are; else the last check."""
    if len(runs) == 1:
        return runs[0]
    known = failed_format("\n".join(command.errors))
    suspects = [run for run in runs if known and run.runner.split()[0] in known.runners]
    return (suspects or [run for run in runs if run.is_check] or runs)[-1]
