"""A session's page: where the work stands, then its story, a turn at a time."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from ai_memory.common.quoting import code, code_list, escaped, fenced, quote
from ai_memory.common.text import count, one_line, shortened
from ai_memory.sessions import events, wording
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Command, Event, Outcome
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Work
from ai_memory_hooks.agents import agent_name

# Past this, the oldest turns but the first are left to the journal.
MAX_STORY_BYTES = 400_000
_MAX_SOURCE_FILES = 16
_MAX_STEPS_A_TURN = 30
_MAX_MESSAGES_A_TURN = 40


def front_matter(session: Session, work: Work) -> dict[str, object]:
    commit = {"commit": work.git.head} if work.git and work.git.head else {}
    files = [{"path": path} | commit for path in list(work.files)[:_MAX_SOURCE_FILES]]
    return {
        "title": work.session_title,
        "type": "Session Summary",
        "tier": "episodic",
        "agent": session.agent,
        "session_id": session.session_id,
        "date": datetime.fromtimestamp(session.started_at).date(),
        **({"source_files": files} if files else {}),
    }


def render_page(session: Session, work: Work, history: Sequence[Event]) -> str:
    state = "Unfinished." if work.unfinished() else "Finished."
    blocks = [
        f"# {escaped(work.session_title)}",
        f"{agent_name(session.agent)}, {wording.local_time(session.started_at)}. "
        f"{wording.ending(work)} {state}",
    ]
    if work.failures.open:
        failing = map(wording.still_failing, reversed(work.failures.open[-20:]))
        blocks += ["## Still failing", "\n".join(failing)]
    if plan := work.plans.items:
        marks = (f"- [{' ' if item.is_open else 'x'}] {_inline(item.text)}" for item in plan)
        blocks += ["## Plan", "\n".join(marks)]
    if work.files:
        blocks += ["## Files changed", *_files(work)]
    blocks += ["## Story", *_within_limit(list(_turns(history)))]
    return "\n\n".join(blocks) + "\n"


def _files(work: Work) -> Iterator[str]:
    reverted = list(work.changes.reverted)
    if changed := [file for file in work.files if file not in reverted]:
        yield code_list(changed, 60)
    if reverted:
        yield f"Tried and reverted: {code_list(reverted, 20)}"
    if work.git:
        yield wording.git_state(work.git, changed, work)


def _turns(history: Sequence[Event]) -> Iterator[str]:
    turns: list[list[Event]] = [[]]
    for event in history:
        if isinstance(event, events.Prompt) and not event.by_program:
            turns.append([])
        turns[-1].append(event)
    errors_told: set[tuple[str, ...]] = set()
    for turn in turns:
        blocks = []
        if turn and isinstance(prompt := turn[0], events.Prompt) and not prompt.by_program:
            blocks.append(f"### {datetime.fromtimestamp(prompt.at):%H:%M}")
            blocks.append(quote(escaped(shortened(prompt.text, 4000), headings=True)))
        blocks.append("\n".join(_steps(turn, errors_told)))
        blocks += _words(turn)
        if text := "\n\n".join(filter(None, blocks)):
            yield text


def _steps(turn: list[Event], errors_told: set[tuple[str, ...]]) -> list[str]:
    """Edits and commands in order. Runs of one sort fold into a line, and lookups go."""
    steps: list[str] = []
    telling = [event for event in turn if _sort(event)]
    for sort, group in groupby(telling, _sort):
        run = list(group)
        commands = [event for event in run if isinstance(event, Command)]
        if sort == "edit":
            paths = (p for e in run if isinstance(e, events.Edit | Command) for p in e.paths)
            steps.append(f"- Edited {code_list(list(dict.fromkeys(paths)), 10)}.")
        elif sort == "chore":
            steps.append(f"- Ran {code_list(list(dict.fromkeys(c.command for c in commands)), 4)}.")
        elif sort == "check":
            steps += dict.fromkeys(_check(command, errors_told) for command in commands)
        elif sort == "milestone":
            steps += map(_milestone, run)
    if (extra := len(steps) - _MAX_STEPS_A_TURN) > 1:
        start = _MAX_STEPS_A_TURN // 2
        middle = [step for step in steps[start : start + extra] if "\n" in step]
        steps[start : start + extra] = [*middle, f"- ({count(extra - len(middle), 'more step')})"]
    return steps


def _sort(event: Event) -> str:
    match event:
        case events.Committed():
            return "milestone"
        case events.Inherited() if event.turns or event.prompts:
            return "milestone"
        case events.Edit() | Command(paths=[_, *_], outcome=Outcome.LOOKUP):
            return "edit"
        case Command() if event.outcome is not Outcome.LOOKUP:
            is_check = any(run.is_check for run in invocations(event.command))
            went_wrong = event.outcome in (Outcome.FAILED, Outcome.CANCELLED)
            return "check" if is_check or went_wrong else "chore"
    return ""


def _milestone(event: Event) -> str:
    match event:
        case events.Committed():
            return f"- Committed {event.commit[:8]}: {_inline(event.message, 1000)}"
        case events.Inherited():
            goal = event.turns[0].prompt if event.turns else event.prompts[0]
            return f"- Took up the work of {agent_name(event.from_agent)}: {_inline(goal)}"
    return ""


def _check(command: Command, errors_told: set[tuple[str, ...]]) -> str:
    line = f"- {wording.command_line(command)}"
    if command.outcome is not Outcome.FAILED:
        return f"{line} {wording.verdict(command)}."
    if not command.errors:
        return f"{line} failed" + (f" (exit {command.exit_code})." if command.exit_code else ".")
    # Timings differ from run to run; the error does not.
    error = tuple(text.partition(" in ")[0] for text in command.errors)
    if error in errors_told:
        return f"{line} failed as before."
    errors_told.add(error)
    return f"{line} failed:\n{fenced(command.errors, '  ')}"


def _words(turn: list[Event]) -> list[str]:
    replies = [event.text for event in turn if isinstance(event, events.Reply)]
    said = [event.text for event in turn if isinstance(event, events.Said)]
    said = [text for text in said if not any(text in reply for reply in replies)]
    lines = [f"- {_inline(text, 1000)}" for text in said[-_MAX_MESSAGES_A_TURN:]]
    along_the_way = ["**Along the way, the agent said:**", "\n".join(lines)] if lines else []
    return [*along_the_way, *map(_closing, turn)]


def _closing(event: Event) -> str:
    match event:
        case events.Answered():
            pairs = (f"{_inline(each.question)} {_inline(each.answer)}" for each in event.answers)
            return "\n\n".join(f"**The user was asked, and answered:** {pair}" for pair in pairs)
        case events.Refused():
            call = code(one_line(event.call, 200)) if event.call else "a tool call"
            return f"**The user refused** {call}. {_inline(event.reason, 2000)}".strip()
        case events.Proposed():
            whose = "The user approved" if event.is_approved else "The agent proposed"
            return f"**{whose} this plan:**\n\n{quote(escaped(event.text, headings=True))}"
        case events.Compacted() if event.summary:
            return f"**Its summary at compaction:** {_inline(event.summary, 6000)}"
        case events.Reply() if event.text:
            return f"**The agent said:** {_inline(event.text, 1500)}"
        case events.Note():
            parts = (event.summary, *event.next_steps, *event.open_questions)
            return f"**The agent's handoff note:** {_inline(' / '.join(parts), 4000)}"
        case events.ApiError():
            return f"*Stopped on an API error.* {_inline(event.text)}"
        case events.Interrupted():
            return "*The user interrupted this turn.*"
    return ""


def _inline(text: str, limit: int = 400) -> str:
    return escaped(one_line(text, limit))


def _within_limit(turns: list[str]) -> list[str]:
    room = MAX_STORY_BYTES
    for index in range(len(turns) - 1, 0, -1):
        room -= len(turns[index].encode())
        if room < 0:
            gap = f"*The journal holds {count(index, 'more turn')} here.*"
            return [turns[0], gap, *turns[index + 1 :]]
    return turns
