"""The commands by which this project is built, checked and released."""

import re
import shlex
from collections.abc import Iterator

from ai_memory.sessions.commands.effects import is_destructive
from ai_memory.sessions.commands.invocation import Invocation, invocations
from ai_memory.sessions.events import Command, Outcome
from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.knowledge.exchange import Exchange
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.opaque_ids import mark

_LONGEST_COMMAND = 100
_REDIRECTION = re.compile(r" \d?>&? ?\S+")
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]+(?: [\w-]{1,12})?")
# Every agent has these, so they say nothing about a project.
_BUILT_IN = re.compile(
    r"/(?:clear|compact|config|context|cost|exit|help|init|login|mcp|memory|model|new|permissions"
    r"|plan|quit|resume|review|status|usage)\b"
)
_NO_LONGER_THERE = re.compile(
    r"(?i)missing script|no rule to make target|(?:task|script|recipe)\b.* not found|no task"
)


def commands_in(exchange: Exchange) -> Iterator[Evidence]:
    typed = _SLASH_COMMAND.fullmatch(exchange.prompt.strip(" ?"))
    if typed and not _BUILT_IN.match(typed[0]) and len(exchange.events) > 3:
        yield _evidence(exchange.first.id, exchange.first.at, typed[0], Weight.FAINT)
    found: dict[str, Evidence] = {}
    for event in exchange.events:
        if isinstance(event, Command) and event.outcome in (Outcome.PASSED, Outcome.FAILED):
            found |= {each.title: each for each in _of_command(event)}
    yield from found.values()


def _of_command(command: Command) -> Iterator[Evidence]:
    runs = invocations(command.command, command.folder)
    usual = [run for run in runs if _is_usual(run)]
    texts = list(dict.fromkeys(map(_typed, usual)))
    if command.outcome is Outcome.FAILED:
        if len(runs) == 1 and texts and any(map(_NO_LONGER_THERE.search, command.errors)):
            yield _evidence(command.id, command.at, texts[0], Weight.ECHO)
        return
    if len(texts) > 1 and len(usual) == len(runs) and not any(run.folder for run in runs):
        texts.append(" && ".join(texts))
    for text in texts:
        if len(text) <= _LONGEST_COMMAND:
            # A task has a name that someone gave it here. Any other run may be a passing need.
            is_named = (
                any(run.is_task and _typed(run) == text for run in usual) and " -" not in text
            )
            yield _evidence(command.id, command.at, text, Weight.SURE if is_named else Weight.FAINT)


def _is_usual(run: Invocation) -> bool:
    """One that takes in the whole project, or a whole part of it."""
    is_here = not run.folder.startswith(("/", ".")) and not run.host
    is_narrow = run.narrowing or any(not each.endswith("...") for each in run.targets)
    is_known = (run.is_check or run.is_task) and not run.script and "/" not in run.step.words[0]
    return is_known and is_here and not is_narrow and not is_destructive(run.step)


def _typed(run: Invocation) -> str:
    words = (word if re.fullmatch(r"\S+", word) else shlex.quote(word) for word in run.step.typed)
    text = _REDIRECTION.sub("", " ".join(words))
    return f"cd {run.folder} && {text}" if run.folder else text


def _evidence(event: str, at: float, text: str, weight: Weight) -> Evidence:
    """An echo says that the command is no longer there."""
    keys = (mark("command", text),)
    return Evidence(kind=Kind.COMMAND, weight=weight, event=event, at=at, title=text, keys=keys)
