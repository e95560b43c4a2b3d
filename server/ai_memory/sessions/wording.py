"""Sentences that session pages and handoffs share."""

from datetime import datetime

from ai_memory.common.quoting import code, code_list, fenced
from ai_memory.common.text import one_line
from ai_memory.sessions.commands.failures import Failure
from ai_memory.sessions.events import Command, GitState, Outcome
from ai_memory.sessions.paths import lists
from ai_memory.sessions.work import Ending, Work

_MAX_LISTED = 6
_VERDICTS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.CANCELLED: "was cancelled"}
_ENDINGS = {
    Ending.WORKING: "It is in the middle of a turn",
    Ending.WAITING: "It finished its last turn",
    Ending.FINISHED: "It finished its last turn and ended",
    Ending.INTERRUPTED: "It was interrupted before it finished its turn",
    Ending.API_ERROR: "It stopped on an API error or usage limit",
    Ending.KILLED: "It was killed in the middle of a turn",
    Ending.SILENT: "It went silent in the middle of a turn",
}


def ending(work: Work) -> str:
    has_message = work.ending is Ending.API_ERROR and work.api_error
    detail = f" ({code(one_line(work.api_error, 200))})" if has_message else ""
    return f"{_ENDINGS[work.ending]}{detail}."


def local_time(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}"


def command_line(command: Command) -> str:
    place = f" in {code(one_line(command.folder, 120))}" if command.folder else ""
    return code(one_line(command.command, 300)) + place


def verdict(command: Command) -> str:
    return _VERDICTS.get(command.outcome, "ran; its result is not known")


def still_failing(failure: Failure, most_lines: int | None = None) -> str:
    facts = []
    if failure.command.exit_code:
        facts.append(f"exit {failure.command.exit_code}")
    if failure.attempts > 1:
        facts.append(f"failed {failure.attempts} times")
    if failure.is_doubted:
        facts.append("perhaps mended since, but not seen to pass")
    elif failure.is_edited_since:
        facts.append("not rerun since the last edit")
    heading = f"- {command_line(failure.command)}"
    if facts:
        heading += f" ({', '.join(facts)})"
    lines = [heading]
    if errors := failure.command.errors[:most_lines]:
        lines.append(fenced(errors, "  "))
    if failure.partial_pass:
        caveat = (
            "It includes the tests named here, but the whole command was not rerun."
            if failure.partial_pass_had_its_tests
            else "That is a different run, so it does not clear this one."
        )
        lines.append(f"  {code(one_line(failure.partial_pass, 200))} passed later. {caveat}")
    return "\n".join(lines)


def git_state(git: GitState, changed: list[str], work: Work) -> str:
    """Follows a list of the changed files, which it does not repeat."""
    head = f"at {git.head[:10]}" if git.head else "with no commit yet"
    state = f"Branch {code(one_line(git.branch, 120))} {head}, read {local_time(git.at)}."
    if not git.uncommitted:
        return f"{state} Nothing uncommitted."
    listed, parts = list(git.uncommitted), []
    changed = [file for file in changed if work.changes.checkout_of(file) == git.checkout]
    if len(changed) > 1 and set(changed) <= set(listed):
        listed = [path for path in listed if not any(lists(path, file) for file in changed)]
        parts.append("all the changed files")
    elif len(listed) > _MAX_LISTED and (pending := work.changes.pending.keys() & set(listed)):
        listed = [path for path in listed if path not in pending]
        parts.append(f"{len(pending)} of the changed files")
    if listed:
        parts.append(code_list([work.shown(path) for path in listed], _MAX_LISTED))
    if git.more_uncommitted:
        parts.append(f"{git.more_uncommitted} unlisted")
    return f"{state} Uncommitted: {', and '.join(parts)}."
