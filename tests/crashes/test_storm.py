import os
import sys

import pytest

from ai_memory.common.broadcast import Broadcast
from ai_memory.engine import Engine
from ai_memory.projects.project import Project
from ai_memory.wiki import history
from ai_memory.wiki.disk import WikiDisk
from ai_memory.wiki.wiki import Wiki
from tests.crashes.storm import Storm
from tests.crashes.troubles import TROUBLES
from tests.support.agents import Player

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals and tmpfs")


@pytest.mark.parametrize(("name", "strikes"), [("kills", 9), ("disk", 3), ("clock", 9)])
def test_nothing_acknowledged_is_lost_or_doubled(sandbox, name, strikes):
    if name == "disk" and os.geteuid():
        pytest.skip("mounting a small disk needs root")
    storm = Storm(sandbox, seed=1)
    with TROUBLES[name](storm) as trouble:
        storm.run(strikes, trouble)
        assert storm.check()["page versions"]
    assert name != "kills" or (storm.strikes["server"] and storm.strikes["hook"])


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_and_comes_back_loses_nothing(sandbox, clock, days):
    repo = sandbox.repo()
    with Engine(sandbox.folder, clock) as engine:
        first = Player(engine, repo).work("Mend the adder")
        clock.skip(days=days)
        first.prompt("And keep the signature")
        first.end()
        engine.recording.catch_up()
        clock.skip(days=-days)
    with Engine(sandbox.folder, clock) as engine:
        (handoff,) = engine.recording.handoffs.find()
        text = engine.recording.handoffs.detail(handoff.id)["text"]
        assert text.index("Mend the adder") < text.index("keep the signature")
        assert "Mend the adder" in Player(engine, repo, "codex").start()
        assert engine.recording.session(first.key).observations == 6


@pytest.mark.parametrize("restarts", [False, True])
def test_a_handoff_that_expired_by_a_wrong_clock_opens_again(sandbox, clock, restarts):
    repo = sandbox.repo()
    with Engine(sandbox.folder, clock) as engine:
        Player(engine, repo).work("Mend the adder").end()
        assert engine.recording.handoffs.find()
        clock.skip(days=400)
        assert not engine.recording.handoffs.find()
        if not restarts:
            clock.skip(days=-400)
            assert engine.recording.handoffs.find()
    clock.skip(days=-400 * restarts)
    with Engine(sandbox.folder, clock) as engine:
        assert "Mend the adder" in Player(engine, repo, "codex").start()


def test_an_expired_handoff_stays_closed_if_its_session_went_on(sandbox, clock):
    with Engine(sandbox.folder, clock) as engine:
        first = Player(engine, sandbox.repo()).work("Mend the adder")
        first.end()
        (expired,) = engine.recording.handoffs.find()
        clock.skip(days=400)
        assert not engine.recording.handoffs.find()
        first.work("And keep the signature").end()
        engine.recording.catch_up()
        clock.skip(days=-400)
        (latest,) = engine.recording.handoffs.find()
        assert latest.id != expired.id


def test_a_write_cut_off_before_its_file_leaves_no_trace_in_the_history(sandbox, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    shop = Project("default", "shop")
    with Engine(sandbox.folder) as engine:
        engine.wiki.write(shop, "plan.md", "acknowledged", author="ann")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(WikiDisk, "put", die)
        Wiki(sandbox.folder, Broadcast()).write(shop, "plan.md", "never acknowledged", author="ann")
    with Engine(sandbox.folder) as engine:
        assert [each.author for each in history.revisions(engine.wiki, shop, "plan.md")] == ["ann"]
