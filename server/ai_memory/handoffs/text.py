"""Writes a session's work for the next agent. It states what was seen apart from what was said."""

import re

from ai_memory.handoffs.budget import Item, Section, fit
from ai_memory.quoting import code, code_list, quote
from ai_memory.sessions import wording
from ai_memory.sessions.commands.failures import Failure
from ai_memory.sessions.events import GitState
from ai_memory.sessions.prompts import is_correction, is_filler
from ai_memory.sessions.work import Work
from ai_memory.text import one_line, shortened, size

_GOAL_BYTES = 1400
_PROMPT_BYTES = 450
_RECENT_PROMPTS = 10
_REPLY_BYTES = 800
_OLDER_FAILURE_LINES = 4


def describe(work: Work, opening: str, page: str, git_now: GitState | None, budget: int) -> str:
    """Unfinished work, between an opening sentence and a pointer to the whole story."""
    closing = f"The whole session, with all that is left out here: {page}"
    sections = [
        _prompts(work),
        Section("Commands that still fail", _failures(work)),
        Section("Still open in its plan", _plan(work)),
        Section("The agent's own account (its claims, not checked)", _claims(work)),
        Section("Files and checkout", _files(work, git_now)),
        Section("Failed, then passed", _fixes(work)),
    ]
    body = fit(sections, budget - size(f"{opening}\n\n\n\n{closing}"))
    return "\n\n".join(filter(None, [opening, body, closing]))


def describe_finished(work: Work, opening: str, page: str) -> str:
    asked = [prompt for prompt in work.all_prompts if not is_filler(prompt)] or work.all_prompts
    lines = [opening, *(f"Asked: {one_line(prompt, 300)}" for prompt in asked[:1])]
    # With no word of the corrections, the first prompt might stand as fact.
    later = [prompt for prompt in asked[1:-1] if is_correction(prompt)][-1:] + asked[1:][-1:]
    lines += [f"Later: {one_line(prompt, 250)}" for prompt in later]
    lines += [f"The agent's claim: {one_line(work.reply, 300)}"] if work.reply else []
    lines += [f"Changed: {code_list(list(work.files), 4)}"] if work.files else []
    return "\n".join([*lines, f"The whole session: {page}"])


def _prompts(work: Work) -> Section:
    """The goal, each correction, and the latest requests."""
    said = dict.fromkeys(prompt for prompt in work.all_prompts[::-1] if not is_filler(prompt))
    goal = next((prompt for prompt in work.all_prompts if prompt in said), "")
    later = [prompt for prompt in said if prompt != goal]
    goal = goal or "".join(work.all_prompts[:1])
    items, corrections = [], 0
    for age, prompt in enumerate(later):
        if age == 0:
            items.append(Item(f"- Latest: {one_line(prompt, _PROMPT_BYTES * 2)}"))
        elif (is_corrected := is_correction(prompt)) or age < _RECENT_PROMPTS:
            corrections += is_corrected
            is_pressing = corrections <= 12 if is_corrected else age < 3
            rank = 0 if is_corrected and corrections <= 2 else 1 if is_pressing else 2 + age
            items.append(Item(f"- Then: {one_line(prompt, _PROMPT_BYTES)}", rank))
    first = [Item("Goal:\n" + quote(shortened(goal, _GOAL_BYTES)))] if goal else []
    heading = "What the user asked, in their words and in order"
    return Section(heading, [*first, *reversed(items)], skipped=len(later) - len(items))


def _failures(work: Work) -> list[Item]:
    """Checks before other commands, then the newest first."""
    failures = sorted(work.failures.open, key=lambda failure: failure.run.is_check)[::-1]
    items, told = [], set()
    for place, failure in enumerate(failures):
        is_repeat = failure.command.errors[:-1] in told and len(failure.command.errors) > 1
        told.add(failure.command.errors[:-1])
        most_lines = 0 if is_repeat else None if place < 2 else _OLDER_FAILURE_LINES
        text = wording.still_failing(failure, most_lines)
        if size(text) > _GOAL_BYTES:
            text = wording.still_failing(failure, _OLDER_FAILURE_LINES)
        items.append(Item(text, 0 if place == 0 else 1 if place < 6 else place))
    return items


def _plan(work: Work) -> list[Item]:
    return [
        Item(
            f"- {one_line(item.text, 160)}{' (in progress)' * (item.status == 'in_progress')}",
            0 if place < 4 else 1,
        )
        for place, item in enumerate(work.open_plan)
    ]


def _claims(work: Work) -> list[Item]:
    items = []
    if note := work.note:
        items.append(Item("Handoff note:\n" + quote(shortened(note.summary, 3000))))
        items += [Item(f"- Next: {one_line(step, 400)}", 1) for step in note.next_steps]
        items += [Item(f"- Question: {one_line(text, 400)}", 1) for text in note.open_questions]
    if work.reply:
        label = "Last message, before the latest prompt" if work.reply_is_old else "Last message"
        items.append(Item(f"{label}:\n{quote(shortened(work.reply, _REPLY_BYTES))}"))
    return items


def _files(work: Work, git_now: GitState | None) -> list[Item]:
    files = list(work.files)
    items = [Item(f"- Changed: {code_list(files[:8], 8)}")] if files else []
    items += [Item(f"- Also changed: {code_list(files[8:], 30)}", 1)] if files[8:] else []
    if git := work.git or git_now:
        items.append(Item(f"- {wording.git_state(git, files)}", 1))
    if work.git and git_now:
        if (git_now.branch, git_now.head) != (work.git.branch, work.git.head):
            now = f"{code(one_line(git_now.branch, 120))} at {git_now.head[:10]}"
            items.append(Item(f"- The checkout has moved since: it is now on {now}."))
        elif work.uncommitted_edits() and not work.uncommitted_edits(git_now):
            items.append(Item("- Its edits are gone from the checkout: reverted or stashed."))
        elif git_now.head:
            items.append(Item("- The checkout is still on that commit.", 1))
    return items


def _fixes(work: Work) -> list[Item]:
    newest_first = enumerate(reversed(work.failures.fixed))
    return [Item(_fix(failure), 2 + place) for place, failure in newest_first][::-1]


def _fix(failure: Failure) -> str:
    error = f" with {code(one_line(gist, 160))}" if (gist := _gist(failure)) else ""
    edits = list(failure.edits)
    how = f"after edits to {code_list(edits, 5)}" if edits else "with no edit in between"
    is_same = failure.passed_with == failure.command.command
    rerun = "it" if is_same else code(one_line(failure.passed_with, 160))
    return f"- {wording.command_line(failure.command)} failed{error}; {rerun} passed {how}."


def _gist(failure: Failure) -> str:
    errors = failure.command.errors
    telling = (line for line in errors if re.search(r"^FAILED|(?i:error)\S*(?: \w+)?: ", line))
    return next(telling, errors[0] if errors else "").removeprefix("E ")
