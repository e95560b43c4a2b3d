"""A command that failed, with what the agent made of it and what worked then."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from ai_memory.sessions import events
from ai_memory.sessions.commands import blame
from ai_memory.sessions.commands.error_lines import locations_in
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.commands.signs import Output
from ai_memory.sessions.commands.steps import ShellStep, steps_of
from ai_memory.sessions.events import Command, Event, Outcome
from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.knowledge.exchange import Exchange, commits_in, edited_in
from ai_memory.upkeep.knowledge.passages import capitalised, clipped, passages_in, sentences_of
from ai_memory.upkeep.knowledge.sources.causes import explanation_in, named_cause
from ai_memory.upkeep.knowledge.sources.remedies import does_less, is_safe, is_variant
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.signature import (
    error_key,
    is_about_the_setup,
    is_from_a_compiler,
    signatures,
)
from ai_memory.upkeep.matching.words import subject_terms_in

_LONGEST_TITLE = 100
_LONGEST_COMMAND = 140
_LONGEST_REASON = 260
# With more edits than this between failing and passing, nobody can say which was the fix.
_MOST_EDITS = 12
# What an agent says or tries this soon after a failure is about that failure.
_COMMANDS_NEARBY = 4
_EVENTS_TO_A_FIX = 400
_EVENTS_OF_A_QUICK_FIX = 30
# Deep in a long turn, an error in the code is the agent's own.
_MOST_FAILURES_IN_CODE = 30

_EXPLAINS = re.compile(
    r"(?i)\b(?:because|due to|caused|block\w*|sandbox|restrict\w*|needs?|requires?|missing|only"
    r"|(?:is|are|does)(?:n['’]t| not)|\w*ignored|already|instead|is in|so i)\b|因为|需要"
)
# What stays as it is from one session to the next.
_SURROUNDINGS = re.compile(
    r"\bPATH\b|(?i:sandbox|\bshell\b|director(?:y|ies)|ignored|machine|global|network|permission)"
)
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$")
_TRIES_AGAIN = re.compile(r"(?i)\b(?:re-?run\w*|retry\w*|instead|requesting|with)\b")
_PREPARES = re.compile(
    r"\b(?:install|(?<!git )add|ci|sync|pull|tidy|generate|migrate|up|start|login|download)\b"
    r"|^chmod u?\+x"
)


def lessons_in(exchange: Exchange) -> Iterator[Evidence]:
    # The fix may come in the turn after, once the user has agreed to it.
    later = exchange.after.events[:_EVENTS_TO_A_FIX] if exchange.after else []
    edited = {file for each in exchange.earlier() for file in edited_in(each.events)}
    seen: set[str] = set()
    failures_in_code = 0
    for number, event in enumerate(exchange.events):
        edited.update(edited_in([event]))
        if not isinstance(event, Command) or not event.errors:
            continue
        found = signatures(event.errors, event.command)
        if not found or not steps_of(event.command) or seen.issuperset(found):
            continue
        if not is_about_the_setup(event.errors):
            failures_in_code += 1
            if failures_in_code > _MOST_FAILURES_IN_CODE:
                continue
        following = [*exchange.events[number + 1 : number + _EVENTS_TO_A_FIX], *later]
        lesson = _lesson(event, found, following[:_EVENTS_TO_A_FIX])
        # An agent breaks and mends its own new code all day, and nobody will meet that again.
        if not set(lesson.files).isdisjoint(edited):
            continue
        if is_about_the_setup(event.errors):
            yield lesson
        elif not any(f.endswith(place) for place, _ in locations_in(event.errors) for f in edited):
            yield replace(
                lesson,
                weight=_weight_in_code(
                    lesson, is_mid_work=bool(edited) or number > _EVENTS_OF_A_QUICK_FIX
                ),
            )
        if lesson.weight is Weight.SURE:
            seen.update(found)


def _lesson(failed: Command, found: list[str], following: list[Event]) -> Evidence:
    lesson = Evidence(
        kind=Kind.LESSON,
        weight=Weight.ECHO,
        event=failed.id,
        at=failed.at,
        title=clipped(found[0], _LONGEST_TITLE),
        keys=tuple(map(error_key, found)),
        command=_shown(_failed_step(failed)),
        errors=failed.errors,
        reason=_first_explanation(failed, following),
    )
    if variant := _variant(failed, following):
        # Leaving a file out may be the remedy, or only half of the job.
        weight = Weight.LIKELY if does_less(variant, _failed_step(failed)) else Weight.SURE
        return replace(lesson, weight=weight, worked=_shown(variant))
    until_pass = _until_it_passes(failed, following)
    files = edited_in(until_pass)
    if not files and (preparation := _preparation(until_pass)):
        return replace(lesson, weight=Weight.SURE, worked_after=_shown(preparation))
    if 0 < len(files) <= _MOST_EDITS and not Output("\n".join(failed.errors)).shows_obstacle:
        afterwards = following[len(until_pass) :]
        return replace(
            lesson,
            weight=Weight.SURE,
            reason=_cause(failed, [*until_pass, *_rest_of_turn(afterwards)]) or lesson.reason,
            files=files,
            commits=_commit_of(files, afterwards),
        )
    if lesson.reason:
        is_lasting = _SURROUNDINGS.search(lesson.reason)
        return replace(lesson, weight=Weight.SURE if is_lasting else Weight.LIKELY)
    return lesson


def _weight_in_code(lesson: Evidence, *, is_mid_work: bool) -> Weight:
    if not (lesson.files or lesson.worked or lesson.worked_after):
        return Weight.ECHO
    is_routine = any(map(is_from_a_compiler, lesson.errors)) or (is_mid_work and not lesson.reason)
    is_test_updated = not lesson.reason and all(map(_TEST_FILE.search, lesson.files))
    return Weight.FAINT if lesson.files and (is_routine or is_test_updated) else lesson.weight


def _failed_step(failed: Command) -> ShellStep:
    if runs := invocations(failed.command, failed.folder):
        errors = Output("\n".join(failed.errors))
        return (blame.named_by_errors(runs, errors) or blame.most_likely(runs)).step
    steps = steps_of(failed.command, failed.folder)
    named = failed.errors[0].split()[-1].strip("'`\"")
    return next((step for step in steps if named in step.typed), steps[0])


def _nearby(following: list[Event]) -> Iterator[Event]:
    commands = 0
    for event in following:
        commands += isinstance(event, Command)
        if commands > _COMMANDS_NEARBY or isinstance(event, events.Prompt | events.Edit):
            return
        yield event


def _first_explanation(failed: Command, following: list[Event]) -> str:
    messages = (e for e in _nearby(following) if isinstance(e, events.Said | events.Reply))
    if not (message := next(messages, None)):
        return ""
    about = subject_terms_in(" ".join(failed.errors))
    passages = passages_in(message.text)
    is_brief = len(message.text) < 2 * _LONGEST_REASON
    for sentences in map(sentences_of, passages):
        for number, sentence in enumerate(sentences):
            signs = len(about & subject_terms_in(sentence)) + bool(_SURROUNDINGS.search(sentence))
            if signs >= (1 if is_brief else 2) and _EXPLAINS.search(sentence):
                remedy = filter(_TRIES_AGAIN.search, sentences[number + 1 : number + 2])
                return clipped(capitalised(" ".join([sentence, *remedy])), _LONGEST_REASON)
    return ""


def _cause(failed: Command, until_fixed: list[Event]) -> str:
    said = [each.text for each in until_fixed if isinstance(each, events.Said | events.Reply)]
    explanations = [named_cause(said), *map(explanation_in, reversed(said))]
    names = [file.rpartition("/")[2] for file in edited_in(until_fixed)]
    about = subject_terms_in(" ".join([*failed.errors, *names]))
    is_only_failure = not any(
        isinstance(each, Command) and each.errors and each.errors != failed.errors
        for each in until_fixed
    )
    if is_only_failure and len(until_fixed) <= _EVENTS_OF_A_QUICK_FIX:
        return next(filter(None, explanations), "")
    return next((each for each in explanations if len(about & subject_terms_in(each)) > 2), "")


def _variant(failed: Command, following: list[Event]) -> ShellStep | None:
    """Nearly the same command, which worked with no edit in between."""
    wanted = _failed_step(failed)
    for event in _nearby(following):
        if not isinstance(event, Command) or event.errors or event.paths:
            continue
        if event.outcome not in (Outcome.PASSED, Outcome.LOOKUP):
            continue
        for step in steps_of(event.command, event.folder):
            if (step.typed, step.folder) == (wanted.typed, wanted.folder):
                return None
            if is_variant(step, wanted, failed.errors):
                return step
    return None


def _until_it_passes(failed: Command, following: list[Event]) -> list[Event]:
    """Up to and with the run that passed. Nothing if none did."""
    failed_runs = invocations(failed.command, failed.folder)
    for number, event in enumerate(following):
        if isinstance(event, Command) and event.outcome is Outcome.PASSED and failed_runs:
            runs = invocations(event.command, event.folder)
            if all(any(run.includes(each) for run in runs) for each in failed_runs):
                return following[: number + 1]
    return []


def _preparation(until_pass: list[Event]) -> ShellStep | None:
    """The one thing that was run between the failure and the pass, on a line of its own or not."""
    commands = [each for each in until_pass if isinstance(each, Command)]
    ran = [each for each in commands if each.outcome in (Outcome.PASSED, Outcome.UNKNOWN)]
    if not 0 < len(ran) <= 2:
        return None
    steps = steps_of(ran[0].command, ran[0].folder)
    earlier = steps if len(ran) == 2 else steps[:-1]
    preparing = (each for each in earlier if _PREPARES.search(" ".join(each.words[:3])))
    return next(filter(is_safe, preparing), None)


def _commit_of(files: tuple[str, ...], afterwards: list[Event]) -> tuple[tuple[str, str], ...]:
    """One that only a command's output told of lists no files."""
    commits = (each for each in afterwards if isinstance(each, events.Committed))
    holding = [each for each in commits if not each.files or set(each.files) & set(files)]
    return commits_in(holding[:1])


def _rest_of_turn(following: list[Event]) -> Iterator[Event]:
    for event in following:
        if isinstance(event, events.Prompt):
            return
        yield event


def _shown(step: ShellStep) -> str:
    # A script or a message on the command line is not what went wrong.
    words = (
        "…" if "\n" in word else shlex.quote(word) if " " in word else word for word in step.typed
    )
    text = re.sub(r" \d?>&? ?\S+", "", " ".join(words))
    text = clipped(text.partition(" | ")[0], _LONGEST_COMMAND)
    is_inside = step.folder and not step.folder.startswith(("/", "."))
    return f"cd {step.folder} && {text}" if is_inside else text
