"""The one page of a project that lists the commands that work there."""

from collections import defaultdict

from ai_memory.common.quoting import code
from ai_memory.common.text import count
from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.knowledge.pages import Link, Text, day_of, sources_of
from ai_memory.upkeep.matching.cues import TOPIC
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.opaque_ids import DERIVED_FROM, mark

STEM = "procedures/commands-that-work-here"
TOPIC_ID = mark("topic", "commands")
# Of the latest runs. A command that is not among these has gone out of use.
RUNS_COUNTED = 600
_MOST_COMMANDS = 12


def text_of(newest_first: list[Evidence], link: Link) -> Text | None:
    runs: dict[str, list[Evidence]] = defaultdict(list)
    for each in newest_first:
        runs[each.title].append(each)
    usual = sorted(filter(_is_usual, runs.values()), key=_sessions, reverse=True)[:_MOST_COMMANDS]
    # One command, run once, is not yet how things are done here.
    if sum(map(_sessions, usual)) < 2:
        return None
    latest = [each[0] for each in usual]
    lines = [
        f"- {code(own[0].title)}: {count(_sessions(own), 'session')}, last {link(own[0])}"
        for own in usual
    ]
    meta: dict[str, object] = {
        "type": "Procedure",
        "kind": str(Kind.COMMAND),
        "date": max(map(day_of, latest)),
        TOPIC: TOPIC_ID,
        DERIVED_FROM: sources_of(latest),
    }
    return Text(meta, "\n".join(["# Commands that work here", "", *lines]))


def _is_usual(runs: list[Evidence]) -> bool:
    latest = runs[0]
    return latest.weight is Weight.SURE or (latest.weight is Weight.FAINT and _sessions(runs) > 1)


def _sessions(runs: list[Evidence]) -> int:
    return len({each.session for each in runs if each.weight is not Weight.ECHO})
