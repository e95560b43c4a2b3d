"""A session's page: where the work stands, then its story, a turn at a time."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from ai_memory.quoting import code_list, escaped, fenced, quote
from ai_memory.sessions import events, wording
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Command, Event, Outcome
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Work
from ai_memory.text import count, one_line, shortened
from ai_memory_hooks.agents import agent_name

# Past this, the oldest turns but the first are left to the journal.
MAX_STORY_BYTES = 400_000
_MAX_SOURCE_FILES = 16
_MAX_STEPS_A_TURN = 30
_VERDICTS = {Outcome.PASSED: "passed", Outcome.CANCELLED: "was cancelled"}


def front_matter(session: Session, work: Work) -> dict[str, object]:
    commit = {"commit": work.git.head} if work.git and work.git.head else {}
    files = [{"path": path} | commit for path in list(work.files)[:_MAX_SOURCE_FILES]]
    return {
        "title": work.title,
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
        f"# {escaped(work.title)}",
        f"{agent_name(session.agent)}, {wording.local_time(session.started_at)}. "
        f"{wording.ending(work)} {state}",
    ]
    if work.failures.open:
        failing = map(wording.still_failing, reversed(work.failures.open[-20:]))
        blocks += ["## Still failing", "\n".join(failing)]
    if plan := [item for item in (*work.carried_plan, *work.plan) if item.text]:
        marks = (f"- [{' ' if item.is_open else 'x'}] {_inline(item.text)}" for item in plan)
        blocks += ["## Plan", "\n".join(marks)]
    if work.files:
        blocks += ["## Files changed", code_list(list(work.files), 60)]
        blocks += [wording.git_state(work.git, list(work.files))] if work.git else []
    blocks += ["## Story", *_within_limit(list(_turns(history)))]
    return "\n\n".join(blocks) + "\n"


def _turns(history: Sequence[Event]) -> Iterator[str]:
    turns: list[list[Event]] = [[]]
    for event in history:
        if isinstance(event, events.Prompt):
            turns.append([])
        turns[-1].append(event)
    errors_told: set[tuple[str, ...]] = set()
    for turn in turns:
        blocks = []
        if turn and isinstance(prompt := turn[0], events.Prompt):
            blocks.append(f"### {datetime.fromtimestamp(prompt.at):%H:%M}")
            blocks.append(quote(escaped(shortened(prompt.text, 4000), headings=True)))
        blocks.append("\n".join(_steps(turn, errors_told)))
        blocks += [_closing(event) for event in turn]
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
        for taken in (event for event in run if isinstance(event, events.Inherited)):
            goal = f": {_inline(taken.prompts[0])}" if taken.prompts else "."
            steps.append(f"- Took up the work of {agent_name(taken.from_agent)}{goal}")
    if (extra := len(steps) - _MAX_STEPS_A_TURN) > 1:
        start = _MAX_STEPS_A_TURN // 2
        middle = [step for step in steps[start : start + extra] if "\n" in step]
        steps[start : start + extra] = [*middle, f"- ({count(extra - len(middle), 'more step')})"]
    return steps


def _sort(event: Event) -> str:
    match event:
        case events.Inherited():
            return "inherited"
        case events.Edit() | Command(paths=[_, *_], outcome=Outcome.LOOKUP):
            return "edit"
        case Command() if event.outcome is not Outcome.LOOKUP:
            is_check = any(run.is_check for run in invocations(event.command))
            went_wrong = event.outcome in (Outcome.FAILED, Outcome.CANCELLED)
            return "check" if is_check or went_wrong else "chore"
    return ""


def _check(command: Command, errors_told: set[tuple[str, ...]]) -> str:
    line = f"- {wording.command_line(command)}"
    if command.outcome is not Outcome.FAILED:
        return f"{line} {_VERDICTS.get(command.outcome, 'ran; its result is not known')}."
    if not command.errors:
        return f"{line} failed" + (f" (exit {command.exit_code})." if command.exit_code else ".")
    # Timings differ from run to run; the error does not.
    error = tuple(text.partition(" in ")[0] for text in command.errors)
    if error in errors_told:
        return f"{line} failed as before."
    errors_told.add(error)
    return f"{line} failed:\n{fenced(command.errors, '  ')}"


def _closing(event: Event) -> str:
    match event:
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
