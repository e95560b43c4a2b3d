import math
import shutil
from datetime import date, timedelta

import pytest

from ai_memory.engine import Engine
from ai_memory.upkeep.aging.retention import DAY, DecaySettings, Reads, retention
from ai_memory.wiki import feedback
from tests.upkeep.shop import Shop


def days_ago(days):
    return date.today() - timedelta(days)


def test_the_formula():
    reads = Reads(count=3, last_at=20 * DAY)
    expected = 1.5 * math.exp(-0.02 * 30) + 0.6 * math.log(4) * math.exp(-0.04 * 10)
    assert retention(DecaySettings(), "episodic", 0, reads, 1.5, 30 * DAY) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("meta", "days", "is_briefable"),
    [
        ({"tier": "episodic"}, 75, True),
        ({"tier": "episodic"}, 85, False),
        ({"tier": "episodic", "pinned": True}, 900, True),
        ({"tier": "working"}, 20, False),
        ({}, 900, True),
        ({"tier": "procedural"}, 900, True),
        ({"pinned": True, "expires_at": str(days_ago(-5))}, 3, True),
        ({"pinned": True, "expires_at": str(days_ago(-5))}, 7, False),
    ],
)
def test_what_leaves_briefings(shop, clock, meta, days, is_briefable):
    page = shop.write("notes/a.md", "Text.", **meta)
    clock.skip(days=days)
    assert shop.engine.upkeep.is_briefable(page) is is_briefable
    assert shop.read("notes/a.md").content == page.content


def test_a_cold_page_ranks_lower_and_is_still_found(shop):
    text = "The ledger rounds totals."
    shop.write("notes/old.md", f"{text} ERR_4471", tier="episodic", date=days_ago(200))
    shop.write("notes/new.md", f"{text} ERR_5582", tier="episodic", date=days_ago(2))
    assert shop.found("ledger rounds") == ["notes/new.md", "notes/old.md"]
    assert shop.found("ERR_4471")[0] == "notes/old.md"
    warm, cold = shop.search("ledger rounds")
    assert cold.score < warm.score
    shop.write("notes/old.md", f"{text} ERR_4471", pinned=True)
    assert {hit.score for hit in shop.search("ledger rounds")} == {warm.score}


def test_a_read_warms_a_page_and_counts_once_a_minute(shop, api, clock):
    page = shop.write("notes/a.md", "Text.", tier="episodic", date=days_ago(400))
    assert not shop.engine.upkeep.is_briefable(page)
    for _ in range(5):
        api.get("/api/pages/read", params=shop.scope | {"path": "notes/a.md"})
    assert shop.engine.upkeep.is_briefable(page)
    clock.skip(days=20)  # Five reads would last 42 days.
    assert not shop.engine.upkeep.is_briefable(page)


def test_reads_and_feedback_survive_deleting_the_index(sandbox, clock):
    with Engine(sandbox.folder, clock) as engine:
        shop = Shop(sandbox, engine)
        ages = {"read": 400, "helpful": 85, "neither": 85}
        pages = [shop.write(n, "Text.", tier="episodic", date=days_ago(ages[n])) for n in ages]
        engine.upkeep.note_read(pages[0], "codex")
        feedback.record(sandbox.folder, pages[1], "helpful", "", author="codex")
    shutil.rmtree(sandbox.folder.index)
    with Engine(sandbox.folder, clock) as engine:
        assert [page.path for page in engine.upkeep.cold(shop.project)] == ["neither.md"]


def test_a_page_called_wrong_is_flagged_until_it_is_edited(shop):
    page = shop.write("notes/a.md", "The ledger rounds up.")
    feedback.record(shop.engine.folder, page, "wrong", "It rounds down.", author="codex")
    assert shop.search("ledger")[0].flags == ["was called wrong by codex: It rounds down"]
    assert shop.lint() == [("stale", "notes/a.md")]
    shop.write("notes/a.md", "The ledger rounds down.")
    assert shop.search("ledger")[0].flags == shop.lint() == []


def test_settings_apply_at_once_and_a_wrong_one_is_reported(shop, clock):
    page = shop.write("notes/a.md", "Text.")
    clock.skip(days=30)
    shop.engine.folder.config.write_text("[decay.half_life_days]\nsemantic = 10\n")
    assert not shop.engine.upkeep.is_briefable(page)
    shop.engine.folder.config.write_text("[decay]\nlambda = -1\n")
    assert shop.engine.upkeep.is_briefable(page)
    assert "decay.lambda" in shop.engine.problems()[0].problem
