import pytest

from ai_memory.wiki import feedback
from ai_memory.wiki.links import Resolver
from ai_memory_hooks.capture.spool import Spool
from tests.upkeep.shop import MISSING_YAML, Shop


def lessons(shop):
    return shop.engine.wiki.recent([shop.project], 10, under="lessons/")


def told(player, engine, output=MISSING_YAML):
    at_once = player.run("python report.py", output, 1)
    engine.recording.catch_up()
    return at_once + Spool(str(engine.folder.root)).take_notice(player.key)


def test_a_fix_is_told_to_another_agent_once(shop, engine, clock):
    fixer = shop.fix()
    (lesson,) = lessons(shop)
    session_page = engine.recording.session(fixer.key).page
    assert Resolver(engine.wiki).linked(lesson) == [(shop.project, session_page)]
    clock.skip(days=200)
    player = shop.player("qwen-code")
    player.start()
    notice = told(player, engine)
    assert "`python importer.py` passed after Claude Code edited `requirements.txt`" in notice
    assert len(notice.splitlines()) == 2
    assert told(player, engine) == ""
    assert told(shop.player(), engine) == notice


def test_only_the_same_error_in_the_same_project_is_told(shop, sandbox, engine):
    fixer = shop.fix()
    assert told(shop.player(), engine, MISSING_YAML.replace("yaml", "toml")) == ""
    assert told(Shop(sandbox, engine, "blog").player(), engine) == ""
    assert told(fixer, engine) == ""


@pytest.mark.parametrize("output", ["AssertionError", "error: exit status 1", ""])
def test_a_generic_error_teaches_nothing(shop, output):
    shop.fix(output)
    assert lessons(shop) == []


def test_a_command_that_passes_by_itself_teaches_nothing(shop, engine):
    player = shop.player()
    player.prompt("Run it")
    player.run("python importer.py", MISSING_YAML, 1)
    player.run("python importer.py", "done", 0)
    engine.upkeep.catch_up()
    assert lessons(shop) == []


def test_the_newest_fix_is_told_with_what_has_changed_since(shop, engine):
    shop.fix()
    shop.fix(file="pyproject.toml")
    (shop.repo / "pyproject.toml").unlink()
    assert "cites pyproject.toml, which has been deleted" in told(shop.player(), engine)


def test_a_lesson_called_wrong_is_withheld(shop, engine):
    shop.fix()
    feedback.record(engine.folder, lessons(shop)[0], "wrong", "", author="user")
    assert told(shop.player(), engine) == ""
