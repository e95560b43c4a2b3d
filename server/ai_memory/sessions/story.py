"""The story on a session's page, a turn at a time. Only the newest turn is ever worded again."""

from datetime import datetime
from itertools import groupby

from ai_memory.common.quoting import code, code_list, escaped, fenced, inline, quote
from ai_memory.common.text import count, one_line, shortened, size
from ai_memory.sessions import events, wording
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Command, Event, Outcome
from ai_memory_hooks.agents import agent_name

# A page is written, indexed and committed whole, so a long story goes on in further pages.
FULL_PAGE_BYTES = 64_000
# A turn with more than this is told in several stretches.
_MAX_EVENTS_A_STRETCH = 200
_MAX_STEPS_A_TURN = 30
_MAX_MESSAGES_A_TURN = 40


class Story:
    """As much of it as one page holds."""

    def __init__(self) -> None:
        self._told: list[str] = []
        self._told_bytes = 0
        self._errors_told: set[tuple[str, ...]] = set()
        self._stretch: list[Event] = []

    @property
    def text(self) -> str:
        newest = _worded(self._stretch, set(self._errors_told))
        return "\n\n".join(filter(None, [*self._told, newest]))

    def add(self, event: Event) -> bool:
        """False if the page is full, and the event belongs on the next."""
        if not _is_worth_telling(event):
            return True
        if _begins_a_turn(event) or len(self._stretch) >= _MAX_EVENTS_A_STRETCH:
            self._end_stretch()
        if self._told_bytes >= FULL_PAGE_BYTES:
            return False
        self._stretch.append(event)
        return True

    def _end_stretch(self) -> None:
        text = _worded(self._stretch, self._errors_told)
        self._told.append(text)
        self._told_bytes += size(text)
        self._stretch = []


def _begins_a_turn(event: Event) -> bool:
    return isinstance(event, events.Prompt) and not event.by_program


def _is_worth_telling(event: Event) -> bool:
    if _begins_a_turn(event) or isinstance(event, events.Said):
        return True
    return bool(_sort(event) or _closing(event))


def _worded(stretch: list[Event], errors_told: set[tuple[str, ...]]) -> str:
    blocks = []
    if stretch and isinstance(prompt := stretch[0], events.Prompt):
        blocks.append(f"### {datetime.fromtimestamp(prompt.at):%H:%M}")
        blocks.append(quote(escaped(shortened(prompt.text, 4000), headings=True)))
    blocks.append("\n".join(_steps(stretch, errors_told)))
    blocks += _words(stretch)
    return "\n\n".join(filter(None, blocks))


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
            return f"- Committed {event.commit[:8]}: {inline(event.message, 1000)}"
        case events.Inherited():
            goal = event.turns[0].prompt if event.turns else event.prompts[0]
            return f"- Took up the work of {agent_name(event.from_agent)}: {inline(goal)}"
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
    lines = [f"- {inline(text, 1000)}" for text in said[-_MAX_MESSAGES_A_TURN:]]
    along_the_way = ["**Along the way, the agent said:**", "\n".join(lines)] if lines else []
    return [*along_the_way, *map(_closing, turn)]


def _closing(event: Event) -> str:
    match event:
        case events.Answered():
            pairs = (f"{inline(each.question)} {inline(each.answer)}" for each in event.answers)
            return "\n\n".join(f"**The user was asked, and answered:** {pair}" for pair in pairs)
        case events.Refused():
            call = code(one_line(event.call, 200)) if event.call else "a tool call"
            return f"**The user refused** {call}. {inline(event.reason, 2000)}".strip()
        case events.Proposed():
            whose = "The user approved" if event.is_approved else "The agent proposed"
            return f"**{whose} this plan:**\n\n{quote(escaped(event.text, headings=True))}"
        case events.Compacted() if event.summary:
            return f"**Its summary at compaction:** {inline(event.summary, 6000)}"
        case events.Reply() if event.text:
            return f"**The agent said:** {inline(event.text, 1500)}"
        case events.Note():
            parts = (event.summary, *event.next_steps, *event.open_questions)
            return f"**The agent's handoff note:** {inline(' / '.join(parts), 4000)}"
        case events.ApiError():
            return f"*Stopped on an API error.* {inline(event.text)}"
        case events.Interrupted():
            return "*The user interrupted this turn.*"
    return ""
