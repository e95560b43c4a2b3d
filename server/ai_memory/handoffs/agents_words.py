"""The sections of a handoff that hold what the agent said. They are its claims, and marked so."""

from itertools import pairwise
from typing import NamedTuple

from ai_memory.common.quoting import quote
from ai_memory.common.text import one_line, shortened, size
from ai_memory.handoffs.budget import HandoffSection, Item
from ai_memory.handoffs.excerpts import message_line, states_a_finding
from ai_memory.sessions import prompts
from ai_memory.sessions.turns import Message, Turn
from ai_memory.sessions.work import Work

_LATEST_MESSAGES = 4
_LINE_BYTES = 320
_FULLER_BYTES = 900
_FULLEST_BYTES = 2_400
_SHORTEST_BYTES = 16
_NARRATION_BYTES = 140
_MAX_OFFERED = 150


class _Said(NamedTuple):
    turn: Turn
    message: Message


def agents_sections(work: Work) -> tuple[HandoffSection, HandoffSection]:
    """Its latest words, and its earlier ones on work that is not done."""
    turns = _open_turns(work)
    earlier, latest = _earlier_and_latest(work, turns)
    latest_items = [*_note_items(work), *_latest_items(work, latest)]
    earlier_items = [*_documents(work, turns), *_earlier_items(work, turns, earlier)]
    return (
        HandoffSection("The agent's latest words (its claims, not checked)", latest_items),
        HandoffSection("What the agent said earlier (claims too)", earlier_items),
    )


def _earlier_and_latest(work: Work, turns: list[Turn]) -> tuple[list[_Said], list[_Said]]:
    offered: list[_Said] = []
    for turn in turns:
        offered += [_Said(turn, message) for message in turn.messages]
    offered = offered[-_MAX_OFFERED:]
    if not offered:
        return [], []
    # A bare "Done." about an earlier prompt says nothing.
    said = [
        each
        for each in offered
        if each.turn is work.turns[-1] or size(each.message.text) >= _SHORTEST_BYTES
    ]
    of_last_turn = [each for each in said if each.turn is offered[-1].turn]
    latest = of_last_turn[-_LATEST_MESSAGES:]
    if latest and latest[-1].message.ends_turn:
        latest = latest[-1:]  # A closing message sums its turn up.
    return said[: len(said) - len(latest)], latest


def _latest_items(work: Work, latest: list[_Said]) -> list[Item]:
    if not latest:
        return []
    *before, last = latest
    items = []
    if last.turn is not work.turns[-1] and work.turns[-1].prompt:
        items.append(Item("Said before the latest prompt:"))
    items += [_message_item(each.message, rank=1) for each in before]
    items.append(_message_item(last.message, rank=0, is_last=True))
    return items


def _earlier_items(work: Work, turns: list[Turn], earlier: list[_Said]) -> list[Item]:
    current = set(work.task_in_hand.turns)
    ages = {turn: age for age, turn in enumerate(reversed(turns))}
    contradicted = {turn for turn, later in pairwise(work.turns) if prompts.denies(later.prompt)}
    by_text = {}  # What was said twice is told once.
    for place, (turn, message) in enumerate(earlier):
        if _is_narration(message) or turn in contradicted:
            continue
        rank = _rank(message, len(earlier) - place, ages[turn], turn in current)
        item = _message_item(message, rank)
        by_text[item.text] = item
    return list(by_text.values())


def _open_turns(work: Work) -> list[Turn]:
    """Those since the last task that is done. A task's reasons often lie in the talk before it."""
    turns: list[Turn] = []
    in_hand = work.task_in_hand.turns[0]
    for task in work.tasks:
        is_over = work.is_done(task) or (task.turns[-1].from_agent and not task.has_edits)
        if in_hand in task.turns or in_hand in turns or not is_over:
            turns += task.turns
        else:
            turns = []
    return turns


def _is_narration(message: Message) -> bool:
    """Such as "Now let me run the tests:", which only announces the next call."""
    if message.ends_turn or message.follows_failure or states_a_finding(message.text):
        return False
    limit = _NARRATION_BYTES if message.text.endswith((":", "：")) else _NARRATION_BYTES // 2
    return size(message.text) < limit


def _rank(message: Message, age: int, turn_age: int, is_current: bool) -> float:
    rank = 2.5 if is_current else 3.5
    if message.ends_turn or message.follows_failure or states_a_finding(message.text):
        rank -= 1
    return rank + min(age / 25, 1.5) + turn_age / 5


def _message_item(message: Message, rank: float, *, is_last: bool = False) -> Item:
    def within(limit: int) -> str:
        return f"- {message_line(message.text, limit)}"

    if is_last:
        return Item(within(_FULLER_BYTES), rank, [(2.5, within(_FULLEST_BYTES))])
    fuller = [(rank + 1.5, within(_FULLER_BYTES)), (rank + 4, within(_FULLEST_BYTES))]
    return Item(within(_LINE_BYTES), rank, fuller)


def _note_items(work: Work) -> list[Item]:
    if not (note := work.note):
        return []
    return [
        Item("Handoff note:\n" + quote(shortened(note.summary, 3000))),
        *(Item(f"- Next: {one_line(step, 400)}", 1) for step in note.next_steps),
        *(Item(f"- Question: {one_line(text, 400)}", 1) for text in note.open_questions),
    ]


def _documents(work: Work, turns: list[Turn]) -> list[Item]:
    items = []
    if summaries := [turn.summary for turn in turns if turn.summary]:
        items.append(_document("Its summary at the last compaction", summaries[-1], 3.5))
    if (plan := work.task_in_hand.plan) and not plan.is_approved:
        items.append(_document("The plan that it proposed", plan.text, 1.5))
    return items


def _document(name: str, text: str, rank: float) -> Item:
    def within(limit: int) -> str:
        return f"{name}:\n{quote(message_line(text, limit))}"

    return Item(within(1_200), rank, [(rank + 2, within(3_000)), (rank + 3, within(6_000))])
