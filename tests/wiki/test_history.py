import os
import subprocess

import pytest

from ai_memory.common.broadcast import Broadcast
from ai_memory.wiki import history
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import NotFoundError
from tests.support.sandbox import wait_for
from tests.support.wiki import SHOP, save, started_wiki


def test_every_acknowledged_version_can_be_restored(wiki):
    pages = [wiki.write(SHOP, "a.md", f"text {n}", author=f"agent {n}") for n in range(20)]
    listed = history.revisions(wiki, SHOP, "a.md")[::-1]
    assert [each.version for each in listed] == [page.version for page in pages]
    assert listed[7].author == "agent 7"
    for revision, page in ((listed[3].revision, pages[3]), (pages[5].version, pages[5])):
        assert history.restore(wiki, SHOP, "a.md", revision, author="me").content == page.content


def test_restore_undoes_the_last_write_or_a_deletion(wiki):
    wiki.write(SHOP, "a.md", "one", author="me")
    wiki.write(SHOP, "a.md", "two", author="me")
    assert history.diff(wiki, SHOP, "a.md").endswith("-one\n+two\n")
    assert history.restore(wiki, SHOP, "a", author="me").body == "one\n"
    wiki.delete(SHOP, "a.md", author="me")
    assert not wiki.exists(SHOP, "a.md")
    assert history.diff(wiki, SHOP, "a.md").endswith("-one\n")
    assert history.restore(wiki, SHOP, "a.md", author="me").body == "one\n"


def test_a_hand_edit_overwritten_before_it_was_noticed_is_in_the_history(wiki, sandbox):
    save(sandbox.folder, "a.md", "by hand")
    wiki.write(SHOP, "a.md", "by an agent", author="codex")
    authors = [each.author for each in history.revisions(wiki, SHOP, "a.md")]
    assert authors == ["codex", "outside edit"]
    assert history.restore(wiki, SHOP, "a.md", author="me").content == b"by hand"


def test_a_revision_is_no_option_and_no_way_to_another_page(wiki):
    other = wiki.write(SHOP, "other.md", "private", author="me")
    wiki.write(SHOP, "a.md", "x", author="me")
    for revision in ("--all", other.version, "HEAD:default/shop/other.md", "nonsense"):
        with pytest.raises(NotFoundError):
            history.read_at(wiki, SHOP, "a.md", revision)


@pytest.mark.parametrize("last_step", [None, "fast-import", "update-ref"])
def test_versions_acknowledged_before_a_crash_are_committed_once(sandbox, git, last_step):
    sandbox.folder.prepare()
    crashed = Wiki(sandbox.folder, Broadcast())
    for body in ("one", "two"):
        crashed.write(SHOP, "a.md", body, author=body)
    run = crashed.repository.run

    def crash_at_landing(*args, **options):
        if args[0] != "update-ref" or last_step == "update-ref":
            output = run(*args, **options)
        if args[0] == "update-ref":
            raise SystemExit
        return output

    if last_step:
        crashed.repository.run = crash_at_landing
        with pytest.raises(SystemExit):
            crashed.flush()
    started_wiki(sandbox.folder).close()
    assert git("log", "--format=%an").split() == ["two", "one"]
    assert git("status", "--porcelain") == ""


def test_stale_locks_need_no_help(wiki, git):
    for name in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (wiki.repository.git_dir / name).touch()
    wiki.write(SHOP, "a.md", "x", author="me")
    wiki.flush()
    assert (git("status", "--porcelain"), wiki.problems()) == ("", [])


def test_a_lock_is_respected_while_git_runs(wiki, sandbox, git):
    lock = wiki.repository.git_dir / "index.lock"
    command = ["git", "update-index", "--stdin"]
    with subprocess.Popen(command, cwd=sandbox.folder.wiki, stdin=subprocess.PIPE):
        wait_for(lock.exists)
        os.utime(lock, (0, 0))
        wiki.write(SHOP, "a.md", "x", author="me")
        wiki.flush()
        assert lock.exists()
        assert "Another git process" in wiki.problems()[0].problem
    wiki.flush()
    assert (git("status", "--porcelain"), wiki.problems()) == ("", [])


def test_the_users_git_setup_plays_no_part(sandbox, monkeypatch):
    hooks = sandbox.home / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "reference-transaction"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    (sandbox.home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {hooks.as_posix()}\nautocrlf = true\n"
        "[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n"
    )
    monkeypatch.setenv("GIT_DIR", str(sandbox.root / "elsewhere"))
    wiki = started_wiki(sandbox.folder)
    wiki.put(SHOP, "a.md", b"a\r\nb\r\n", author="Zoë <z>\nx", message="Import")
    assert history.read_at(wiki, SHOP, "a.md", "HEAD").content == b"a\r\nb\r\n"
    assert history.revisions(wiki, SHOP, "a.md")[0].author == "Zoë z x"
    wiki.close()
    assert sandbox.git(sandbox.folder.wiki, "status", "--porcelain") == ""
    assert not (sandbox.root / "elsewhere").exists()
