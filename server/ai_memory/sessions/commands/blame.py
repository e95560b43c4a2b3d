"""Finds which run of a failed command line it was that failed."""

import re
from collections.abc import Sequence

from ai_memory.sessions.commands.invocation import Invocation
from ai_memory.sessions.commands.signs import Output

_GIT_ERRORS = {
    "git push": r"failed to push|\[(?:remote )?rejected\]|has no upstream",
    "git add": r"paths are ignored|pathspec .* did not match any files$",
    "git commit": r"pre-commit|commit-msg|nothing to commit|failed to write commit",
    "git merge": r"^Automatic merge failed",
    "git rebase": r"could not apply",
    "git pull": r"^CONFLICT|divergent branches",
    "git checkout": r"overwritten by checkout|a branch named",
    "git fetch": r"couldn't find remote ref",
}


def named_by_errors(runs: Sequence[Invocation], errors: Output) -> Invocation | None:
    """Of `ruff check && pytest`, the one whose errors these are."""
    if len(runs) == 1:
        return runs[0]
    # The surest evidence comes first. Among equals, the last run printed last.
    for run in reversed(runs):
        if _is_named(run, errors):
            return run
    for known in errors.red_formats:
        for run in reversed(runs):
            if run.prints(known):
                return run
    for known in errors.red_formats:
        for run in reversed(runs):
            if run.is_check and run.purpose is known.purpose:
                return run
    return None


def most_likely(runs: Sequence[Invocation]) -> Invocation:
    checks = [run for run in runs if run.is_check]
    could_end_line = [run for run in checks if run.step.ends_line_if_failed]
    return (could_end_line or checks or runs)[-1]


def passed_before(failed: Invocation, runs: Sequence[Invocation]) -> list[Invocation]:
    """The runs that `&&` would not have gone past unless they passed."""
    passed = []
    for run in reversed(runs[: runs.index(failed)]):
        if run.step.then != "&&" or run.step.filters or run.step == failed.step:
            break
        if run.runner == failed.runner:  # The errors could be from either.
            break
        passed.append(run)
    return passed


def _is_named(run: Invocation, errors: Output) -> bool:
    if run.runner in _GIT_ERRORS:
        return errors.mentions(_GIT_ERRORS[run.runner])
    program = re.escape(run.step.program)
    if errors.mentions(rf"command not found: {program}$|\b{program}: (?:command )?not found"):
        return True
    if not run.is_task:
        return not run.is_check and errors.mentions(rf"^{program}: ")
    task = re.escape(run.runner.partition(" ")[2])
    failed_task = rf"\[{task}\] ERROR|(?:script|Recipe) [\"`]{task}[\"`]|\*\*\* \[.*\b{task}\]"
    return re.search(rf"{failed_task}|task '\S*:{task}'", "\n".join(errors.printed)) is not None
