"""Each copy of the text is removed, or else named."""

import json

import pytest

from ai_memory.storage.files import TEMPORARY_PREFIX
from ai_memory.upkeep.purge.phrases import Phrases, phrases_of_page
from tests.support.agents import HookPlayer
from tests.support.homes import put
from tests.upkeep.traces import SECRET, places_holding

TEXT = f"The vault opens with {SECRET}.\n"


def places(done):
    return [copy["place"] for copy in done["out_of_reach"]]


@pytest.mark.parametrize(
    "copy",
    [
        "wiki/default/shop/vault (conflicted copy 2026-03-01).md",
        "wiki/default/shop/vault.sync-conflict-20260301-101500-ABCDEFG.md",
        "wiki/default/shop/vault.md~",
        "wiki/.trash/vault.md",
        "wiki/.stversions/default/shop/vault~20260301-101500.md",
        f"{TEMPORARY_PREFIX}of-a-restore/wiki/default/shop/vault.md",
    ],
)
def test_a_mere_copy_is_removed(shop, sandbox, purge, copy):
    page = shop.write("vault.md", TEXT)
    put(sandbox.folder.root / copy, page.content.decode())
    assert places(purge(path="vault.md")) == []
    assert places_holding(sandbox) == set()


@pytest.mark.parametrize(
    "copy",
    [
        "wiki/default/shop/vault (conflicted copy).md",
        "wiki/default/shop/another.md",
        "wiki/.trash/vault.md",
        "wiki/.obsidian/plugins/cache.json",
        "saved by hand/export.txt",
    ],
)
def test_a_copy_with_other_words_is_kept_and_named(shop, sandbox, purge, copy):
    shop.write("vault.md", TEXT)
    file = put(sandbox.folder.root / copy, f"Typed on the laptop: {SECRET}")
    assert places(purge(path="vault.md")) == [str(file)]
    assert file.read_text() == f"Typed on the laptop: {SECRET}"


def test_another_session_and_another_pages_history_are_named(shop, sandbox, purge):
    shop.write("vault.md", TEXT)
    for text in (f"It was {SECRET}", "It is elsewhere."):
        shop.write("other.md", text)
    player = shop.say(f"Try {SECRET}")
    done = purge(path="vault.md")
    assert "the history of default/shop/other.md" in places(done)
    assert f"`ai-memory purge session {player.key}`" in str(done["out_of_reach"])


@pytest.mark.parametrize("text", ["open", "# Open", "2026"])
def test_a_word_that_identifies_nothing_makes_no_copy(shop, sandbox, engine, purge, text):
    shop.write("door.md", text)
    handoff = "---\nstate: open\ndate: 2026-03-01\n---\n\nMend the feed.\n"
    put(engine.folder.wiki / "default/blog/handoffs/feed.md", handoff)
    assert places(purge(whole_project=True)) == []


def test_what_is_behind_a_linked_project_folder_is_named(shop, sandbox, engine, api):
    shop.say(f"Log in with {SECRET}")
    put(sandbox.root / "cloud/key.md", SECRET)
    (engine.folder.wiki / "default/cloud").symlink_to(sandbox.root / "cloud")
    (sandbox.root / "cloud/circle").symlink_to(sandbox.root / "cloud")
    body = {"whole_project": True}
    body["confirmation"] = api.post("/api/purge", params=shop.scope, json=body).json()[
        "confirmation"
    ]
    done = api.post("/api/purge", params=shop.scope, json=body).json()
    assert places(done) == [str(engine.folder.wiki / "default/cloud/key.md")]


def test_backups_and_remotes_are_named(shop, sandbox, engine, api, purge):
    shop.write("vault.md", TEXT)
    api.post("/api/backup", json={"to": str(sandbox.root / "monday.tar.gz")})
    sandbox.git(engine.folder.wiki, "remote", "add", "laptop", sandbox.root / "laptop.git")
    assert places(purge(path="vault.md")) == [
        "the wiki's git remote laptop",
        f"the backup {sandbox.root / 'monday.tar.gz'}",
    ]


def test_the_team_server_of_a_routed_repository_is_named(team):
    team.serve()
    member = team.join("member")
    player = HookPlayer(member, member.checkout)
    player.ask(f"Log in with {SECRET}")
    member.cli("write-page", "--path", "vault.md", "--body", TEXT, cwd=member.checkout)
    refusal = member.cli("purge", "page", "vault.md", "--yes", cwd=member.checkout, check=False)
    assert "the team server team keeps default/acme-shop" in refusal.stderr
    for subject in (("session", player.session_id), ("project", "acme-shop")):
        done = member.cli("purge", *subject, "--yes", check=False)
        assert "the team server team" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("page", "copy"),
    [
        ("The door's code is **blue heron**.", json.dumps("Note:\nthe door's code is blue heron")),
        ("数据库的口令是蓝色的苍鹭。", json.dumps("他说数据库的口令是蓝色的苍鹭啊")),
        (f"Use {SECRET} to log in.", f"密码是{SECRET}吧"),
        ("heron7", "> Heron7!"),
    ],
)
def test_text_is_known_again_in_another_form(page, copy):
    phrases = Phrases(phrases_of_page(page.encode()))
    assert phrases.found_in(copy.encode())
    assert not phrases.found_in("The door is blue. Use 数据库 to log in.".encode())
