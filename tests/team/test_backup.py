import io
import shutil
import tarfile
import threading
from contextlib import nullcontext

import pytest

from ai_memory.backup.restoring import restore
from ai_memory.backup.saving import back_up
from ai_memory.client import Client
from ai_memory.engine import Engine
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.file_tree import files_under
from ai_memory.storage.files import TEMPORARY_PREFIX
from ai_memory_hooks.errors import UserError
from tests.support.agents import HookPlayer
from tests.support.homes import put
from tests.upkeep.shop import Shop

PLAN = {"project": "shop", "path": "notes/plan.md"}


def picture(box):
    client = Client(box.folder.root)
    return (
        client.get("/api/pages/read", **PLAN)["text"],
        client.get("/api/pages/history", **PLAN),
        client.get("/api/handoffs", all=True),
        [hit["path"] for hit in client.get("/api/search", project="shop", q="adder")["hits"]],
        box.json("user", "list"),
        box.json("access", "show", "--project", "shop"),
    )


def test_a_backup_taken_during_writes_restores_the_same_memory(sandbox, team):
    HookPlayer(sandbox, sandbox.repo()).work("Mend the adder").end()
    client, archive = Client(sandbox.folder.root), sandbox.root / "backup.tar.gz"
    for text in ("first", "second"):
        client.post("/api/pages/write", {"path": PLAN["path"], "body": text}, project="shop")
    key = sandbox.json("user", "add", "ann")["key"]
    sandbox.cli("access", "grant", "ann", "read", "--project", "shop")
    sandbox.cli("server", "add", "other", team.url, stdin="a-remote-servers-key")
    before, acknowledged, done = picture(sandbox), [], threading.Event()

    def keep_writing():
        while not done.wait(0.02):
            path = f"notes/{len(acknowledged)}.md"
            client.post("/api/pages/write", {"path": path, "body": "busy"}, project="busy")
            acknowledged.append(path)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    sandbox.cli("status")
    certain = list(acknowledged)
    sandbox.cli("backup", "--to", archive)
    done.set()
    writer.join()

    with tarfile.open(archive) as tar:
        content = b"".join(tar.extractfile(member).read() for member in tar if member.isfile())
    secrets = [key, "a-remote-servers-key", sandbox.address()["key"], sandbox.cli("token").stdout]
    assert [secret for secret in secrets if secret.strip().encode() in content] == []
    fresh = team.person("fresh")
    fresh.cli("restore", "--from", archive)
    assert picture(fresh) == before
    assert all((fresh.folder.wiki / "default/busy" / path).exists() for path in certain)
    fresh.cli("hook-drain")
    assert fresh.git(fresh.folder.wiki, "fsck", "--no-dangling") == ""
    assert fresh.git(fresh.folder.wiki, "status", "--porcelain") == ""
    assert Client(fresh.folder.root, token=key).get("/api/team/me") == {"user": "ann"}
    fresh.stop_server()
    assert "holds memory already" in fresh.cli("restore", "--from", archive, check=False).stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("../out", b"x", "not a plain file"),
        ("a", b"x", "not a backup"),
        ("format", b"99", "Upgrade"),
    ],
)
def test_a_wrong_archive_restores_nothing(sandbox, name, content, cause):
    with tarfile.open(archive := sandbox.root / "a.tar.gz", "w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    with pytest.raises(UserError, match=cause):
        restore(archive, DataFolder(sandbox.root / "new"))
    assert list((sandbox.root / "new").iterdir()) == []


@pytest.mark.parametrize(
    "linked", ["wiki", "journal", "wiki/default/shop", "wiki/default/shop/a.md"]
)
def test_what_is_behind_a_link_is_backed_up_and_restored(sandbox, linked):
    with Engine(sandbox.folder) as engine:
        shop = Shop(sandbox, engine)
        shop.write("a.md", "Socks come in pairs.")
        shop.say("Explain socks")
    link = sandbox.folder.root / linked
    link.symlink_to(link.rename(sandbox.root / "on-another-disk"))
    before = memory_in(sandbox.folder)

    done = back_up(sandbox.folder, sandbox.root / "a.tar.gz", nullcontext)
    restore(sandbox.root / "a.tar.gz", fresh := DataFolder(sandbox.root / "fresh"))

    assert (done.pages, done.sessions, done.left_out) == (2, 1, [])
    assert memory_in(fresh) == before
    assert sandbox.git(fresh.wiki, "log") == sandbox.git(sandbox.folder.wiki, "log")


def test_links_in_a_circle_to_nothing_or_to_a_secret_are_named(sandbox):
    sandbox.folder.prepare()
    token = put(sandbox.folder.root / "token", "a-token")
    targets = {"circle": sandbox.folder.wiki, "nothing": sandbox.root / "gone", "token.md": token}
    for name, target in targets.items():
        (sandbox.folder.wiki / name).symlink_to(target)
    done = back_up(sandbox.folder, sandbox.root / "a.tar.gz", nullcontext)
    assert done.left_out == [str(sandbox.folder.wiki / name) for name in targets]


def test_a_wiki_on_a_disk_that_is_away_is_no_empty_backup(sandbox):
    sandbox.folder.prepare()
    sandbox.folder.wiki.rmdir()
    sandbox.folder.wiki.symlink_to(sandbox.root / "unplugged")
    with pytest.raises(UserError, match="leads to no folder"):
        back_up(sandbox.folder, sandbox.root / "a.tar.gz", nullcontext)


def test_an_archive_that_differs_from_the_wiki_replaces_no_backup(sandbox, monkeypatch):
    sandbox.folder.prepare()
    put(sandbox.folder.wiki / "default/shop/a.md", "Socks come in pairs.")
    earlier = put(sandbox.root / "a.tar.gz", "An earlier backup.")
    monkeypatch.setattr(shutil, "copy2", lambda source, target: target.write_text("Cut"))
    with pytest.raises(UserError, match=r"did not match .*a\.md"):
        back_up(sandbox.folder, earlier, nullcontext)
    assert earlier.read_text() == "An earlier backup."


def test_a_restore_goes_through_a_link_and_clears_up_after_a_killed_one(sandbox):
    sandbox.folder.prepare()
    put(sandbox.folder.wiki / "default/shop/a.md", "Socks come in pairs.")
    back_up(sandbox.folder, sandbox.root / "a.tar.gz", nullcontext)
    fresh = DataFolder(sandbox.root / "fresh")
    left = put(fresh.root / f"{TEMPORARY_PREFIX}killed/wiki/a.md", "Half.")
    (sandbox.root / "vault").mkdir()
    fresh.wiki.symlink_to(sandbox.root / "vault")
    restore(sandbox.root / "a.tar.gz", fresh)
    assert (sandbox.root / "vault/default/shop/a.md").read_text() == "Socks come in pairs."
    assert not left.exists()


def memory_in(folder):
    files = (file for part in (folder.wiki, folder.journal) for file in files_under(part))
    return {file.relative_to(folder.root): file.read_bytes() for file in files}
