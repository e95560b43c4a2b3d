"""Feeds commands to `Failures` the way that a session does."""

from ai_memory.sessions.commands.error_lines import pick_error_lines
from ai_memory.sessions.commands.failures import Failures
from ai_memory.sessions.commands.outcome import judge
from ai_memory.sessions.events import Command, Outcome

PROMPT = Failures.note_prompt
COMMIT = Failures.note_commit


def ran(command, output="", code=0, folder=""):
    outcome = judge(command, output, code, reported_failure=False)
    errors = pick_error_lines(output) if outcome is Outcome.FAILED else ()
    event = Command(
        id="", at=0, command=command, outcome=outcome, errors=errors, exit_code=code, folder=folder
    )
    return lambda failures: failures.note_command(event)


def edited(*paths):
    return lambda failures: failures.note_edits(paths)


def reverted(*paths):
    return lambda failures: failures.note_reverted(paths)


def after(*happenings):
    failures = Failures()
    for happen in happenings:
        happen(failures)
    return failures


def still_failing(*happenings):
    return [failure.command.command for failure in after(*happenings).open]
