"""Tells from a session's `git add` commands what a commit held, where git's own list is missing."""

from fnmatch import fnmatchcase

from ai_memory.sessions.commands.invocation import is_under
from ai_memory.sessions.commands.steps import joined, steps_of
from ai_memory.sessions.events import Command

_EVERYTHING = ""


def staged_by(command: Command) -> list[str]:
    """Files, folders and patterns, from the root of the checkout."""
    if "git" not in command.command:
        return []
    places = []
    for step in steps_of(command.command, command.folder):
        if step.program != "git":
            continue
        if "add" in step.words:
            arguments = step.words[step.words.index("add") + 1 :]
            names = [word for word in arguments if not word.startswith("-")]
            places += [joined(step.folder, name) for name in names] or [_EVERYTHING]
        elif "commit" in step.words and not {"-a", "-am", "--all"}.isdisjoint(step.words):
            places.append(_EVERYTHING)
    return places


def may_hold(staged: list[str], path: str, full_path: str) -> bool:
    """If nothing was seen being staged, anything may have been."""
    if not staged or _EVERYTHING in staged:
        return True
    for place in staged:
        if is_under(path, place) or is_under(full_path, place) or fnmatchcase(path, place):
            return True
    return False
