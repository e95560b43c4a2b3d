import io
import tarfile
import threading

import pytest

from ai_memory.backup import restore
from ai_memory.client import Client
from ai_memory.data_folder import DataFolder
from ai_memory_hooks.errors import UserError
from tests.support.agents import HookPlayer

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
