import contextlib
import os
import subprocess
import sys
import time

import pytest

from ai_memory.broadcast import Broadcast
from ai_memory.engine import Engine
from ai_memory.project import Project
from ai_memory.wiki import history
from ai_memory.wiki.store import Wiki
from ai_memory.wiki.vault import Vault
from tests.crashes.storm import Storm, kill_something
from tests.support.agents import Player
from tests.support.sandbox import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals and tmpfs")


def keep_going_until_all_kinds_of_work_are_done(trouble):
    def strike(storm, chance):
        trouble(storm, chance)
        if storm.kills.total() > 2 and not (storm.pages and storm.deliveries):
            storm.wait_for_server()
            wait_for(lambda: storm.pages and storm.deliveries)

    return strike


def test_kills_at_random_moments(sandbox):
    storm = Storm(sandbox, seed=1)
    storm.run(10, keep_going_until_all_kinds_of_work_are_done(kill_something))
    assert storm.kills["server"] and storm.kills["hook"]
    assert storm.check()["page versions"]


@pytest.fixture
def small_disk(sandbox):
    if os.geteuid():
        pytest.skip("mounting a small disk needs root")
    sandbox.folder.root.mkdir()
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", sandbox.folder.root], check=True
    )
    yield sandbox.folder.root
    sandbox.close()
    subprocess.run(["umount", "--lazy", sandbox.folder.root], check=True)


def test_a_disk_that_fills_up(sandbox, small_disk):
    def fill_the_disk(storm, chance):
        storm.wait_for_server()
        ballast = small_disk / "ballast"
        with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        time.sleep(chance.uniform(0.5, 1.5))
        if is_killed := chance.random() < 0.5:
            storm.kill_server()
        ballast.unlink()
        if is_killed:
            storm.start_server()
        storm.kills["disk"] += 1

    storm = Storm(sandbox, seed=2)
    storm.run(3, keep_going_until_all_kinds_of_work_are_done(fill_the_disk))
    assert storm.check()["page versions"]


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_and_comes_back_loses_nothing(sandbox, clock, days):
    repo = sandbox.repo()
    with Engine(sandbox.folder, clock) as engine:
        first = Player(engine, repo).work("Mend the adder")
        clock.skip(days=days)
        first.prompt("And keep the signature")
        first.end()
        engine.memory.catch_up()
        clock.skip(days=-days)
    with Engine(sandbox.folder, clock) as engine:
        (handoff,) = engine.memory.handoffs.find()
        text = engine.memory.handoffs.detail(handoff.id)["text"]
        assert text.index("Mend the adder") < text.index("keep the signature")
        assert "Mend the adder" in Player(engine, repo, "codex").start()
        assert engine.memory.session(first.key).observations == 6


def test_a_write_cut_off_before_its_file_leaves_no_trace_in_the_history(sandbox, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    shop = Project("default", "shop")
    with Engine(sandbox.folder) as engine:
        engine.wiki.write(shop, "plan.md", "acknowledged", author="ann")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Vault, "put", die)
        Wiki(sandbox.folder, Broadcast()).write(shop, "plan.md", "never acknowledged", author="ann")
    with Engine(sandbox.folder) as engine:
        assert [each.author for each in history.revisions(engine.wiki, shop, "plan.md")] == ["ann"]
