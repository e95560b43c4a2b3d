"""Made-up past sessions, written straight into a data folder's journal."""

import random
import time

from ai_memory.sessions import events
from ai_memory.sessions.events import Change, Outcome, Owner
from ai_memory.sessions.journal import encode

DAY = 86_400
_VERBS = "Fix Add Rename Document Cache Validate Retry Split Log Remove".split()
_THINGS = "invoice basket login export webhook report importer scheduler gateway ledger".split()
_PARTS = "totals rounding paging timeout locale headers quota sorting limits signature".split()


def turn(number, at, rng=random):
    """Ten events: a request, some looking around, a failure, its fix and a reply."""
    thing, part = rng.choice(_THINGS), rng.choice(_PARTS)
    module, check = f"shop/{thing}_{number % 40}.py", f"pytest -q tests/test_{thing}.py"
    errors = (f"E   assert {number} == 5", f"FAILED tests/test_{thing}.py::test_{part}")
    request = f"{rng.choice(_VERBS)} the {part} of the {thing} in {module}, for ticket {number}"
    reply = f"The {thing} now handles its {part}. The cause was an unchecked value in {module}."
    steps = [
        (events.Prompt, {"text": request}),
        *[(events.ToolUse, {"tool": "Read", "paths": (module,)})] * 3,
        (events.Command, {"command": f"grep -rn {part} shop", "outcome": Outcome.LOOKUP}),
        (events.Command, {"command": check, "outcome": Outcome.FAILED, "errors": errors}),
        *[(events.Edit, {"paths": (module,)})] * 2,
        (events.Command, {"command": check, "outcome": Outcome.PASSED}),
        (events.Reply, {"text": reply}),
    ]
    return [
        kind(id=f"{number}-{step}", at=at + step / 100, **fields)
        for step, (kind, fields) in enumerate(steps)
    ]


def write_journal(folder, key, history):
    """With a flag that has the server write its pages."""
    (folder.journal / f"{key}.jsonl").write_bytes(b"".join(map(encode, history)))
    (folder.run / "stale-pages").mkdir(exist_ok=True)
    (folder.run / "stale-pages" / key).touch()


def header(name, at, place):
    return events.Header(
        id="session",
        at=at,
        agent="claude-code",
        session_id=name,
        project=place.project,
        worktree=place.worktree,
    )


def write_history(folder, places, sessions, days=400):
    """Sessions of three turns. One in five leaves a handoff that nobody claims."""
    rng, now = random.Random(sessions), time.time()
    for number in range(sessions):
        at = now - DAY - days * DAY * number / sessions
        history = [header(f"past-{number}", at, places[number % len(places)])]
        for step in range(3):
            history += turn(number * 3 + step, at + step, rng)
        handoff = f"{number:08x}"
        history += [
            events.Ended(id="end", at=at + 4),
            events.HandoffOpened(
                id="open",
                at=at + 4,
                handoff=handoff,
                title=history[1].text,
                unfinished=("uncommitted-edits",),
                branch="main",
            ),
        ]
        if number % 5:
            change = {"change": Change.TAKE_UP, "owner": Owner(name="codex")}
            history.append(events.HandoffChanged(id="taken", at=at + 5, handoff=handoff, **change))
        write_journal(folder, f"claude-code-past-{number}", history)
