"""Pages through the real program and a real server."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.sandbox import wait_for
from tests.support.wiki import save

# Prints each note once it is acknowledged, and carries on while the server is away.
WRITER = """
import os, sys, time
from ai_memory.client import Client
from ai_memory_hooks.errors import UnavailableError

client = Client(os.environ["AI_MEMORY_DATA_DIR"], autostart=False)
for number in range(100):
    name = f"{sys.argv[1]}-{number}"
    while True:
        try:
            client.post("/api/pages/write", {"path": name, "body": name}, project="shop")
            break
        except UnavailableError:
            time.sleep(0.05)
    print(name, flush=True)
"""


def test_the_page_commands(sandbox):
    repo = sandbox.repo()
    sandbox.serve()

    def cli(*args, **options):
        return sandbox.cli(*args, cwd=repo, **options)

    page = ("--path", "notes/größe.md")
    cli("write-page", *page, "--body", "-", "-t", "db", stdin="\ufeff# Size\r\n\r\n缓存 one\r\n")
    cli("write-page", *page, "--body", "two", "--append")
    assert cli("read-page", "缓存").stdout.endswith("  - db\n---\n\n# Size\n\n缓存 one\n\ntwo\n")
    assert cli("history", *page, "--diff").stdout.endswith("+two\n")
    assert "notes/größe.md  Size" in cli("recent").stdout
    first = sandbox.json("history", *page, cwd=repo)["revisions"][-1]

    cli("delete-page", *page)
    missing = cli("read-page", *page, check=False)
    assert missing.returncode == 1
    assert "does not exist" in missing.stderr and missing.stderr.count("\n") == 1
    cli("restore-page", *page, "--from", first["revision"])
    read = sandbox.json("call", "memory_read_page", '{"path": "notes/größe"}', cwd=repo)
    assert read["page_id"] == first["version"]

    assert "Field required" in cli("call", "query", check=False).stderr
    big = cli("write-page", *page, "--body", "-", stdin="x" * 2**21, check=False)
    assert "1 MiB" in big.stderr

    save(sandbox.folder, "open.md", "---\ntitle: open fence\nzebra\n")
    wait_for(lambda: sandbox.json("search", "zebra", cwd=repo)["hits"])
    assert "open.md: its front matter has no closing" in cli("status").stdout


def test_no_acknowledged_write_is_lost_to_kill_9(sandbox):
    sandbox.serve()
    count = itertools.count(1)

    def write(name):
        command = [sys.executable, "-c", WRITER, name]
        with subprocess.Popen(
            command, env=sandbox.env, stdout=subprocess.PIPE, text=True
        ) as writer:
            for line in writer.stdout:
                yield line.strip()
                if next(count) == 150:
                    sandbox.stop_server(kill=True)
                    sandbox.serve()

    with ThreadPoolExecutor(4) as pool:
        acknowledged = [name for names in pool.map(list, map(write, "abcd")) for name in names]
    sandbox.stop_server()

    assert len(acknowledged) == 400
    for name in acknowledged:
        assert (sandbox.folder.wiki / f"default/shop/{name}.md").read_text().endswith(f"\n{name}\n")
    assert sandbox.git(sandbox.folder.wiki, "status", "--porcelain") == ""
    assert len(sandbox.git(sandbox.folder.wiki, "ls-tree", "-r", "HEAD").splitlines()) == 400
    # The one write that was under way may have been queued, but not yet put on the disk.
    assert sandbox.git(sandbox.folder.wiki, "log", "--format=%an").count("outside edit") <= 1
