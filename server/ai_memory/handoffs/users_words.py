"""The sections of a handoff that hold what the user asked and decided."""

from collections.abc import Collection, Iterator

from ai_memory.common.quoting import code, quote
from ai_memory.common.text import one_line, shortened, size
from ai_memory.handoffs.budget import HandoffSection, Item
from ai_memory.handoffs.excerpts import closing_words, message_line, prompt_line
from ai_memory.sessions import events, prompts
from ai_memory.sessions.events import Decision
from ai_memory.sessions.tasks import Task
from ai_memory.sessions.turns import Turn
from ai_memory.sessions.work import Work

_REQUEST_BYTES = 800
_LONG_REQUEST_BYTES = 600
_QUESTION_BYTES = 450
_LINE_BYTES = 240
_FULLER_LINE_BYTES = 700


def current_task(work: Work) -> HandoffSection:
    """What was asked for, and the latest word on it."""
    request, *later = _headline_turns(work)
    if request.says_nothing and not request.is_answer:
        items = [Item(quote(work.task_in_hand.title))]
    else:
        items = [Item(_exchange(request, "The user said:" if request.needs_context else ""))]
    for turn in later:
        label = "Latest from the user:" if turn is later[-1] else "Later, the user said:"
        items.append(Item(_exchange(turn, label)))
    return HandoffSection("Current task", items)


def what_was_asked(work: Work, *, told: Collection[Turn] | None = None) -> HandoffSection:
    """In order, all that the current task's section does not hold whole."""
    told = _headline_turns(work) if told is None else told
    items = [
        Item(f"- {prompt_line(text, _LINE_BYTES)}", _instruction_rank(text, age=0) + 1)
        for text in dict.fromkeys(work.inherited_instructions)
    ]
    tasks = work.tasks
    ages = {turn: age for age, turn in enumerate(reversed(work.turns))}
    # The opening request tends to set the terms for all that follows, so it does not age.
    ages[tasks[0].turns[0]] = 0
    for task in tasks:
        is_current = task in (work.task_in_hand, tasks[-1])
        is_done = not is_current and work.is_done(task)
        for turn in task.turns:
            if turn in told:
                items += _whole_prompt(turn)
            elif (rank := _rank(task, turn, ages[turn], is_current, is_done)) is not None:
                items.append(_prompt_item(turn, rank))
            for decision in turn.decisions:
                items += _decision_items(decision, is_current=is_current, is_done=is_done)
    return HandoffSection("What the user asked", list({item.text: item for item in items}.values()))


def _headline_turns(work: Work) -> list[Turn]:
    """The request and the latest prompt. If that is a bare answer, the one before it too."""
    request = work.task_in_hand.request
    since = work.turns[work.turns.index(request) + 1 :] if work.turns else []
    later = [turn for turn in since if not turn.says_nothing or _answers_question(turn)]
    is_bare = bool(later) and (later[-1].says_nothing or prompts.is_terse(later[-1].prompt))
    count = 2 if is_bare else 1
    return [request, *later[-count:]]


def _answers_question(turn: Turn) -> bool:
    return turn.is_answer and prompts.asks_user(turn.before)


def _exchange(turn: Turn, label: str) -> str:
    prompt = turn.prompt
    if size(prompt) > _REQUEST_BYTES:
        prompt = shortened(prompt, _LONG_REQUEST_BYTES)  # More of it follows further down.
    lines = [label, quote(_without_blank_lines(prompt))]
    if turn.needs_context:
        lines[:0] = ["The agent said:", quote(closing_words(turn.before, _QUESTION_BYTES))]
    return "\n".join(filter(None, lines))


def _without_blank_lines(text: str) -> str:
    return "\n".join(line for line in text.splitlines() if line.strip())


def _whole_prompt(turn: Turn) -> list[Item]:
    if size(turn.prompt) <= _REQUEST_BYTES:
        return []
    rank = 5 if prompts.is_pasted_output(turn.prompt) else 1
    return [_document("The request above", turn.prompt, rank)]


def _document(name: str, text: str, rank: float) -> Item:
    """A plan or a long request. It is given whole if it fits."""
    lines = _without_blank_lines(text)

    def within(limit: int) -> str:
        extent = "whole" if size(lines) <= limit else "in part"
        return f"{name}, {extent}:\n{quote(shortened(lines, limit))}"

    fuller = [(rank + 0.3, within(size(lines))), (rank + 1.5, within(4_000))]
    return Item(within(1_500), rank, [*fuller, (rank + 1.6, within(2_600))])


def _rank(task: Task, turn: Turn, age: int, is_current: bool, is_done: bool) -> float | None:
    """None for a prompt that is not worth telling, whatever the room."""
    if turn.says_nothing and not _answers_question(turn):
        return None
    is_instruction = prompts.sounds_like_instruction(turn.prompt)
    if prompts.is_pasted_output(turn.prompt):
        if is_done:
            return None
        return _aged(3 if is_current else 4, age)
    is_plain_request = turn is task.request and not is_instruction
    if is_done and (turn.says_nothing or is_plain_request):
        return None  # It has its line among the finished tasks.
    if is_current:
        return _aged(1 if turn.is_statement else 2, age)
    if (prompts.is_question(turn.prompt) and not is_instruction) or turn.says_nothing:
        return _aged(6 if is_done else 4, age)
    return _instruction_rank(turn.prompt, age)


def _instruction_rank(prompt: str, age: int) -> float:
    return _aged(2 if prompts.sounds_like_instruction(prompt) else 3, age)


def _aged(rank: float, age: int) -> float:
    return rank + age / 30


def _prompt_item(turn: Turn, rank: float) -> Item:
    def within(limit: int, question_limit: int) -> str:
        line = f"- {prompt_line(turn.prompt, limit)}"
        if _answers_question(turn) and prompts.is_short(turn.prompt):
            return f"{line} (to the agent's: {closing_words(turn.before, question_limit)})"
        return line

    fuller = within(_FULLER_LINE_BYTES, _LINE_BYTES)
    return Item(within(_LINE_BYTES, _LINE_BYTES // 2), rank, [(rank + 1.5, fuller)])


def _decision_items(decision: Decision, *, is_current: bool, is_done: bool) -> Iterator[Item]:
    rank = 1 if is_current else 2
    match decision:
        case events.Answered():
            for each in decision.answers:
                question = message_line(each.question, _LINE_BYTES)
                answer = one_line(each.answer, _FULLER_LINE_BYTES)
                yield Item(f"- {answer} (to the agent's: {question})", rank)
        case events.Refused(reason=""):
            if is_current:
                yield Item(f"- Refused {code(one_line(decision.call, 120))}.", 3)
        case events.Refused():
            call = code(one_line(decision.call, 80)) if decision.call else "a tool call"
            yield Item(f"- Refused {call}: {one_line(decision.reason, _FULLER_LINE_BYTES)}", rank)
        case events.Proposed(is_approved=True) if not is_done:
            yield _document("The plan that they approved", decision.text, 1 if is_current else 4)
