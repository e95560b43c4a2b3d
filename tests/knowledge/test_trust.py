"""Suggestions, and the user's last word on any page."""

import shutil

import pytest

from ai_memory.engine import Engine
from tests.knowledge.project import Learning

LIKELY = "Always regenerate the protobuf stubs"
SURE = "Never silence warnings in this repo"


def test_a_suggestion_is_no_page_and_is_told_to_nobody(shop):
    shop.tell(LIKELY)
    assert [topic.headline.title for topic in shop.suggestions()] == [LIKELY]
    assert shop.pages() == []
    assert "asked for" not in shop.greeting()
    assert shop.reminder("Regenerate the protobuf stubs") == ""


def test_a_suggestion_that_recurs_becomes_a_page(shop):
    shop.tell(LIKELY)
    shop.tell("please regenerate the protobuf stubs, always regenerate the protobuf stubs")
    assert shop.titles() == [LIKELY] and shop.suggestions() == []


def test_a_suggestion_is_kept_or_dismissed_over_http(shop, api):
    shop.tell(LIKELY, "Never vendor the icon fonts")
    listed = api.get("/api/suggestions", params=shop.scope).json()["suggestions"]
    ids = {each["title"]: each["id"] for each in listed}
    kept = api.post("/api/review", json={"id": ids.pop(LIKELY), "action": "keep"}).json()
    (dismissed,) = ids.values()
    api.post("/api/review", json={"id": dismissed, "action": "dismiss"}).raise_for_status()
    assert kept["revision"] and shop.titles() == [LIKELY] and shop.suggestions() == []
    assert LIKELY in shop.greeting()

    shop.tell("Never vendor the icon fonts")
    assert shop.titles() == [LIKELY] and shop.suggestions() == []


def test_a_dismissed_suggestion_can_still_be_kept(shop, engine):
    shop.tell(LIKELY)
    (topic,) = shop.suggestions()
    for action in ("dismiss", "keep"):
        engine.upkeep.answer(None, topic.id, action, None, "user")
    assert shop.titles() == [LIKELY]


def test_a_deleted_page_stays_deleted_even_without_the_index(sandbox):
    with Engine(sandbox.folder) as engine:
        shop = Learning(sandbox, engine)
        shop.tell(SURE, "From now on, sign every tag.")
        (page,) = [each for each in shop.pages() if each.title == SURE]
        engine.wiki.file(shop.project, page.path).unlink()
        shop.tell(SURE)
        assert shop.titles() == ["Sign every tag"]
    shutil.rmtree(sandbox.folder.index)
    with Engine(sandbox.folder) as shop.engine:
        shop.tell("don't silence warnings", "Remember: sign every tag")
        (page,) = shop.pages()
        assert (page.title, page.get("sessions_seen")) == ("Sign every tag", 2)


def test_an_edited_page_stays_as_it_was_left_and_is_told_whole(shop, engine):
    shop.tell(SURE)
    (page,) = shop.pages()
    edited = shop.write(page.path, f"# {SURE}\n\nExcept in vendor/.\n")
    shop.tell(SURE)
    assert [each.content for each in shop.pages()] == [edited.content]
    greeting = shop.greeting()
    assert greeting.count(SURE) == 1 and "Except in vendor/." in greeting


def test_a_moved_page_goes_on_being_strengthened(shop, engine):
    shop.tell(SURE)
    (page,) = shop.pages()
    engine.wiki.put(shop.project, "_rules/quiet.md", page.content, author="user", message="Move")
    engine.wiki.delete(shop.project, page.path, author="user")
    shop.tell(SURE)
    assert [(p.path, p.get("sessions_seen")) for p in shop.pages()] == [("_rules/quiet.md", 2)]


def test_pages_and_deletions_follow_a_renamed_project(shop, api, engine):
    shop.tell(SURE, "From now on, sign every tag.")
    (page,) = [each for each in shop.pages() if each.title == SURE]
    engine.wiki.delete(shop.project, page.path, author="user")
    rename = {"source": "shop", "target": "store", "rename": True}
    api.post("/api/project/merge", params=shop.scope, json=rename).raise_for_status()
    shop.project = engine.projects.resolve(str(shop.repo)).project
    shop.tell(SURE, "From now on, sign every tag.")
    assert [(p.title, p.get("sessions_seen")) for p in shop.pages()] == [("Sign every tag", 2)]


def purge(engine, choose):
    plan = engine.upkeep.purging.purge(choose, None)
    return engine.upkeep.purging.purge(choose, plan.confirmation)


@pytest.mark.parametrize("order", [1, -1])
def test_purging_a_session_leaves_what_others_said(shop, sandbox, engine, order):
    secret = ["make atomic commits for the zanzibar takeover", "Always hide the zanzibar plans"]
    players = [shop.tell(*each) for each in [secret, ["do atomic commits"]][::order]][::order]
    shop.tell("make atomic commits")
    shop.greeting()
    assert b"zanzibar" in shop.pages()[0].content
    session = engine.recording.session(players[0].key)
    purge(engine, lambda planner: planner.for_session(session))
    assert b"zanzibar" not in sandbox.stored_bytes()
    assert "zanzibar" not in sandbox.git(sandbox.folder.wiki, "log", "--all", "-p")
    (page,) = shop.pages()
    assert page.get("sessions_seen") == 2 and shop.suggestions() == []


def test_purging_a_session_takes_the_pages_that_only_it_gave(shop, sandbox, engine):
    player = shop.choose_cents()
    reader = shop.player("codex")
    reader.start()
    session = engine.recording.session(player.key)
    purge(engine, lambda planner: planner.for_session(session))
    assert shop.pages() == [] and b"2.675" not in sandbox.stored_bytes()


def test_a_purged_page_does_not_come_back(shop, sandbox, engine):
    shop.tell(SURE)
    (page,) = shop.pages()
    purge(engine, lambda planner: planner.for_page(shop.project, page.path))
    evidence = b"".join(file.read_bytes() for file in sandbox.folder.index.glob("knowledge/*"))
    assert b"silence" not in evidence
    shop.tell(SURE)
    assert shop.pages() == []
