"""A year of daily work on one project, with the clock moved by hand."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ai_memory.api.access import Access
from ai_memory.api.app import create_app
from ai_memory.common.text import size
from tests.upkeep.shop import source

MANAGERS = ("npm", "yarn", "pnpm", "bun")


@dataclass
class Year:
    greetings: list[str] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def largest_greeting(self):
        return max(map(size, self.greetings))


def live(shop, clock, days_between=1):
    """Each day has a session. Each week a working rule, each month a freeze and a module that
    replaces the last, and each quarter another package manager, settled in a review."""
    year = Year()
    create_app(shop.engine, Access(shop.engine.folder))  # It sets up the briefing.

    def note(path, body, **meta):
        shop.write(path, body, **meta)
        os.utime(shop.engine.wiki.file(shop.project, path), (clock(), clock()))
        year.notes[path] = body

    note("_rules/money.md", "Amounts are whole cents.")
    for day in range(0, 365, days_between):
        week, month, quarter = day // 7, day // 30, day // 92
        if f"_rules/week-{week}.md" not in year.notes:
            note(f"_rules/week-{week}.md", f"Focus of week {week}: backlog.", tier="working")
        if f"_rules/module-{month}.md" not in year.notes:
            (shop.repo / f"pay{month - 1}.py").unlink(missing_ok=True)
            shop.commit({f"pay{month}.py": source(f"pay{month}")})
            note(f"_rules/module-{month}.md", f"Payments live in `pay{month}.py`.")
            until = datetime.fromtimestamp(clock() + 20 * 86400, UTC).isoformat()
            note(f"freeze-{month}.md", f"Freeze {month} is on.", pinned=True, expires_at=until)
        if (rule := f"_rules/manager-{quarter}.md") not in year.notes:
            note(rule, f"Use {MANAGERS[quarter]}.")
            for finding in shop.engine.upkeep.lint(shop.project):
                action = {"contradiction": "keep", "stale": "supersede"}[finding.kind]
                kept = rule if action == "keep" else None
                shop.engine.upkeep.answer(shop.project, finding.id, action, kept, "user")
        year.prompts.append(f"Look into the refund of ticket T{day}Z")
        year.greetings.append(shop.say(year.prompts[-1]).greeting)
        clock.skip(days=days_between)
    return year


def check(shop, year):
    """Nothing is lost, and the last briefing is within its budget and up to date."""
    for path, body in year.notes.items():
        assert shop.read(path).body.strip() == body
    for prompt in year.prompts:
        assert shop.search(prompt.split()[-1])[0].title == prompt
    assert year.largest_greeting <= 9_000
    last = year.greetings[-1]
    for fact in ("Amounts are whole cents.", "Use bun.", "`pay12.py`", "Freeze 12", "week 52:"):
        assert fact in last, (fact, last)
    for outdated in ("Use npm.", "Use yarn.", "Use pnpm.", "`pay3.py`", "Freeze 11", "week 40:"):
        assert outdated not in last, (outdated, last)
    assert "cites pay11.py, which has been deleted" in last
