"""Holds the rules against the model-labelled sets."""

from pathlib import Path
from typing import NamedTuple

from ai_memory.sessions.commands.error_lines import pick_error_lines
from ai_memory.upkeep.contradictions import claims_in
from ai_memory.upkeep.matching.signature import signatures
from ai_memory.upkeep.profile.statements import statements_in

HALVES = {"tuned": slice(0, None, 2), "held out": slice(1, None, 2)}


def contradict(one, other):
    values = {claim.subject: claim.value for claim in claims_in("", one)}
    return any(values.get(c.subject, c.value) != c.value for c in claims_in("", other))


def states_preference(prompt):
    return any(statements_in(prompt))


def is_same_error(*outputs):
    first, second = (signatures(pick_error_lines(text.replace("\\n", "\n"))) for text in outputs)
    return not set(first).isdisjoint(second)


RULES = {"contradictions": contradict, "preferences": states_preference, "lessons": is_same_error}


class Score(NamedTuple):
    rows: int
    precision: float
    recall: float
    wrong: list


def score(name, half):
    lines = (Path(__file__).parent / "labelled" / f"{name}.txt").read_text("utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")][HALVES[half]]
    verdicts = [(label == "yes", RULES[name](*texts), texts) for label, *texts in rows]
    hits = sum(is_true and said for is_true, said, _ in verdicts)
    precision = hits / sum(said for _, said, _ in verdicts)
    recall = hits / sum(is_true for is_true, _, _ in verdicts)
    return Score(len(rows), precision, recall, [row for row in verdicts if row[0] != row[1]])
