"""Follows each failed command until it passes, or until the work has moved past it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from ai_memory.sessions.commands import blame, later_runs
from ai_memory.sessions.commands.effects import is_destructive, plainly_written
from ai_memory.sessions.commands.false_starts import MISTAKE
from ai_memory.sessions.commands.invocation import Invocation, invocations, is_under
from ai_memory.sessions.commands.signs import Output
from ai_memory.sessions.commands.steps import joined, steps_of
from ai_memory.sessions.events import Command, Outcome

WITHHELD = "[a command that capture policy withheld]"

_NOT_RUNNABLE = (126, 127)
_NOTHING_TO_DO = r"^nothing (?:added )?to commit|^no changes added to commit|already exists\.?$"
_PROSE = (".md", ".rst", ".adoc")
_CHANGING_THE_CODE = ("git checkout", "git switch", "git pull", "git merge", "git rebase")
_MOST_LAPSED = 20
_MOST_OPEN = 20
# A check lapses after this many turns have changed the code with no word of it.
_TURNS_TO_LAPSE = 4


class FailureKind(StrEnum):
    CHECK = "check"  # A test, build or lint run.
    ACTION = "action"  # Any other command: a script, an install, a push.
    SLIP = "slip"  # It never reached the code: mistyped, in the wrong folder, or blocked.


# Any other failure lapses after this many prompts and commands that passed.
_MOVES_TO_LAPSE = {FailureKind.ACTION: 3, FailureKind.SLIP: 2}


@dataclass(eq=False)
class Failure:
    command: Command  # Its latest failing run.
    run: Invocation
    kind: FailureKind = FailureKind.CHECK
    attempts: int = 1
    edits: dict[str, None] = field(default_factory=dict)  # Since it first failed, in order.
    is_edited_since: bool = False  # Since its latest run.
    partial_pass: str = ""  # A later, narrower run that passed.
    partial_pass_had_its_tests: bool = False
    passed_with: str = ""  # For one that lapsed, what worked instead, if anything did.
    is_doubted: bool = False  # It is probably mended, so it lapses at the next prompt or commit.
    turns_with_changes: set[int] = field(default_factory=set)
    moves: int = 0

    @property
    def is_slip(self) -> bool:
        """A mistyped or blocked command that is no check, and so no part of the work."""
        return self.kind is FailureKind.SLIP and not self.run.is_check

    @cached_property
    def errors(self) -> Output:
        return Output("\n".join(self.command.errors))

    @property
    def is_left_behind(self) -> bool:
        if self.kind is FailureKind.CHECK:
            return len(self.turns_with_changes) >= _TURNS_TO_LAPSE
        return self.moves >= _MOVES_TO_LAPSE[self.kind]


class Failures:
    def __init__(self) -> None:
        self.open: list[Failure] = []  # True now, and fit to show.
        self.fixed: list[Failure] = []
        self.lapsed: list[Failure] = []  # The latest that were dropped with no proof of a fix.
        self._turn = 0
        self._is_stashed = False  # Runs then try the old code, and say nothing of the work.

    def note_prompt(self) -> None:
        self._turn += 1
        self._is_stashed = False
        self._lapse(lambda failure: failure.is_doubted)
        self._note_move()

    def note_commit(self) -> None:
        self._is_stashed = False
        self._lapse(lambda failure: failure.is_doubted or _is_settled_by_commit(failure))
        for failure in self.open:
            # Work that is changed and then committed has most likely been mended.
            failure.is_doubted = bool(failure.turns_with_changes)

    def note_edits(self, paths: tuple[str, ...]) -> None:
        if not paths:
            return
        self._is_stashed = False
        for failure in self.open + self.lapsed:
            failure.edits |= dict.fromkeys(paths)
            failure.is_edited_since = True
        if self.open and not all(path.endswith(_PROSE) for path in paths):
            self._note_change()

    def note_reverted(self, paths: Iterable[str]) -> None:
        """These files are back as they were, so they fixed nothing."""
        for path in paths:
            for failure in self.open:
                if path not in failure.edits and path in failure.errors.text:
                    failure.is_doubted = True  # The edit that broke it may be the one undone.
            for failure in (*self.open, *self.fixed, *self.lapsed):
                failure.edits.pop(path, None)

    def note_withheld_success(self) -> None:
        """It may well be the one that failed. Nothing else could ever clear that."""
        self.open = [failure for failure in self.open if failure.command.command != WITHHELD]

    def note_command(self, command: Command) -> None:
        if command.outcome in (Outcome.LOOKUP, Outcome.CANCELLED):
            return
        if not (runs := invocations(command.command, command.folder)):
            return
        if self._tried_old_code(runs, command):
            return
        if command.outcome is Outcome.FAILED:
            self._note_failure(command, runs)
        elif command.outcome is Outcome.PASSED:
            self._note_passes(command, runs)
            if not all(run.is_probe for run in runs):
                self._note_move()
        else:
            self._note_unknown(runs)

    def _tried_old_code(self, runs: Sequence[Invocation], command: Command) -> bool:
        has_tried = False
        for run in runs:
            if run.runner == "git stash":
                self._is_stashed = {"pop", "apply", "drop", "clear"}.isdisjoint(run.options)
            elif self._is_stashed and run.program != "git":
                has_tried = True
        if command.outcome is Outcome.FAILED and len(runs) == 1 and not has_tried:
            self._is_stashed = False  # The stash itself was refused.
        return has_tried

    def _note_failure(self, command: Command, runs: Sequence[Invocation]) -> None:
        errors = Output("\n".join(command.errors))
        named = blame.named_by_errors(runs, errors)
        run = named or blame.most_likely(runs)
        kind = _kind_of(run, command, errors)
        is_guess = not named and not runs[-1].is_check and not errors.red_formats
        if is_guess and kind is FailureKind.CHECK:
            # In `pytest && git push`, it may well be the push that failed.
            kind = FailureKind.ACTION
        if named and kind is not FailureKind.SLIP:
            self._note_passes(command, blame.passed_before(named, runs))
        if _is_worth_following(run, errors):
            failure = Failure(_safe_to_rerun(command, run), run, kind)
            failure.is_doubted = errors.shows_obstacle
            self._add(failure)

    def _add(self, failure: Failure) -> None:
        """It takes over the history of the failures that it replaces."""
        for earlier in (*self.lapsed, *self.open):
            if not _is_replaced(earlier, failure):
                continue
            self._forget(earlier)
            failure.edits |= earlier.edits
            if failure.run.includes(earlier.run):
                failure.attempts += earlier.attempts
        self.open.append(failure)
        if len(self.open) > _MOST_OPEN:
            self._lapse(lambda each: each in self.open[:-_MOST_OPEN])

    def _note_passes(self, command: Command, runs: Sequence[Invocation]) -> None:
        for run in runs:
            for failure in (*self.lapsed, *self.open):
                self._note_pass(failure, run, command)
            if run.runner.startswith(_CHANGING_THE_CODE):
                self._note_change()
            if run.runner == "git commit":
                self._lapse(_is_settled_by_commit)
            if run.program == "rm" or run.runner == "git rm":
                self._note_removal(run)

    def _note_pass(self, failure: Failure, run: Invocation, command: Command) -> None:
        is_same = run.includes(failure.run)
        # A slip that passes in other words was only put right, and no edit fixed it.
        is_reworded_slip = failure.kind is FailureKind.SLIP and run != failure.run
        if is_same and not is_reworded_slip:
            self._forget(failure)
            if not failure.passed_with:  # Else these edits came after it already worked.
                failure.passed_with = command.command
                self.fixed.append(failure)
        elif is_same or _worked_instead(run, failure):
            failure.passed_with = failure.passed_with or command.command
            self._lapse(lambda each: each is failure)
        else:
            if run.is_akin_to(failure.run):
                _note_partial_pass(failure, run, command)
            if later_runs.casts_doubt(run, failure.run, failure.errors):
                failure.is_doubted = True

    def _note_unknown(self, runs: Sequence[Invocation]) -> None:
        """Never a pass. But the errors that we hold are no longer from the latest run."""
        disproved = []
        for failure in self.open:
            reruns = [run for run in runs if run.includes(failure.run)]
            if any(later_runs.would_have_shown(run, failure.errors) for run in reruns):
                disproved.append(failure)
            elif reruns and failure.turns_with_changes:
                failure.is_doubted = True
        self._lapse(lambda failure: failure in disproved)

    def _note_removal(self, removal: Invocation) -> None:
        gone = [joined(removal.folder, word) for word in removal.step.words[1:] if word != "."]

        def is_removed(path: str) -> bool:
            return any(is_under(path, each) for each in gone if each)

        def is_gone(failure: Failure) -> bool:
            needed = [failure.run.script] if failure.run.script else failure.run.targets
            return any(is_removed(path) for path in needed)

        self._lapse(is_gone)

    def _note_change(self) -> None:
        for failure in self.open:
            failure.turns_with_changes.add(self._turn)
        self._lapse(lambda failure: failure.is_left_behind)

    def _note_move(self) -> None:
        for failure in self.open:
            failure.moves += 1
        self._lapse(lambda failure: failure.is_left_behind)

    def _lapse(self, has_lapsed: Callable[[Failure], bool]) -> None:
        if not self.open:
            return
        for failure in [failure for failure in self.open if has_lapsed(failure)]:
            self.open.remove(failure)
            self.lapsed.append(failure)
        del self.lapsed[:-_MOST_LAPSED]

    def _forget(self, failure: Failure) -> None:
        for failures in (self.open, self.lapsed):
            if failure in failures:
                failures.remove(failure)


def _is_worth_following(run: Invocation, errors: Output) -> bool:
    if run.is_probe:
        return False
    if is_destructive(run.step) and not run.is_check:
        return False  # Nobody should be led to run it again.
    return not (run.program == "git" and errors.mentions(_NOTHING_TO_DO))


def _kind_of(run: Invocation, command: Command, errors: Output) -> FailureKind:
    # A test that ran and failed may quote any error.
    if errors.has_failed_tests and (run.is_check or run.script):
        return FailureKind.CHECK
    reached_the_code = errors.has_errors or errors.mentions(r'^File ".*", line')
    is_mistake = command.exit_code in _NOT_RUNNABLE or errors.mentions(MISTAKE)
    if is_mistake and not reached_the_code:
        return FailureKind.SLIP
    if errors.shows_obstacle:
        return FailureKind.SLIP
    if run.is_check or command.command == WITHHELD:
        return FailureKind.CHECK
    return FailureKind.ACTION


def _safe_to_rerun(command: Command, failed: Invocation) -> Command:
    """Only the step that failed, if another on its line deletes or overwrites something."""
    others = [step for step in steps_of(command.command, command.folder) if step != failed.step]
    if any(is_destructive(step) or plainly_written(step) for step in others):
        return replace(command, command=failed.step.text, folder=failed.step.folder)
    return command


def _is_replaced(earlier: Failure, later: Failure) -> bool:
    if earlier.kind is FailureKind.SLIP:
        return later_runs.is_second_try(later.run, earlier.run)
    if later.kind is FailureKind.SLIP:
        return False  # It says nothing of the code, so the earlier errors stand.
    if later_runs.has_newer_report(later.run, later.errors, earlier.run, earlier.errors):
        return True
    if earlier.kind is FailureKind.ACTION:
        return later_runs.is_variant(later.run, earlier.run)
    return later.run.includes(earlier.run)


def _worked_instead(run: Invocation, failure: Failure) -> bool:
    if failure.kind is FailureKind.SLIP:
        return later_runs.is_second_try(run, failure.run)
    if failure.kind is FailureKind.ACTION and later_runs.is_variant(run, failure.run):
        return True
    if later_runs.found_its_modules(run, failure.run, failure.errors):
        return True
    return later_runs.stands_in_for(run, failure.run, failure.errors)


def _is_settled_by_commit(failure: Failure) -> bool:
    """A commit shows that staging, merging and committing are over. It pushes nothing."""
    return failure.run.program == "git" and failure.run.runner != "git push"


def _note_partial_pass(failure: Failure, run: Invocation, command: Command) -> None:
    had_its_tests = later_runs.ran_failed_tests(run, failure.run, failure.errors)
    if had_its_tests or not failure.partial_pass_had_its_tests:
        failure.partial_pass = _safe_to_rerun(command, run).command
        failure.partial_pass_had_its_tests = had_its_tests
    if had_its_tests and later_runs.names_every_failed_test(failure.errors):
        failure.is_doubted = True
