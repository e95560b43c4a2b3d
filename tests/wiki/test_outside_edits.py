import shutil
import time

import pytest
from watchdog.observers.api import BaseObserver

from ai_memory.wiki import history, watcher
from ai_memory.wiki.git.repository import Repository
from ai_memory.wiki.page import MAX_PAGE_BYTES
from tests.support.sandbox import wait_for
from tests.support.wiki import SHOP, save, started_wiki


@pytest.fixture
def project(wiki, sandbox):
    wiki.write(SHOP, "notes/a.md", "first", author="me")
    wiki.flush()
    wiki.changes.clear()
    return sandbox.folder.wiki / str(SHOP)


@pytest.fixture
def expect(wiki, git):
    def expect(changed, pages):
        wait_for(lambda: set(wiki.changes) == {f"shop/{path}" for path in changed})
        wiki.flush()
        assert wiki.paths(SHOP) == pages
        assert git("status", "--porcelain") == ""
        wiki.changes.clear()

    return expect


def test_a_new_file_is_committed_without_being_asked(project, git):
    (project / "b.md").write_text("by hand")
    wait_for(lambda: git("log", "-1", "--format=%an") == "outside edit\n")
    wait_for(lambda: git("status", "--porcelain") == "")


def test_each_way_of_saving_is_noticed(project, expect):
    page = project / "notes/a.md"
    page.write_text("in place")
    expect(["notes/a.md"], ["notes/a.md"])
    (project / "notes/.a.tmp").write_text("atomic")
    (project / "notes/.a.tmp").replace(page)
    expect(["notes/a.md"], ["notes/a.md"])
    backup = page.rename(project / "notes/a.md~")
    page.write_text("by backup")
    backup.unlink()
    expect(["notes/a.md"], ["notes/a.md"])


def test_renames_moves_and_deletions(project, expect, sandbox):
    (project / "notes/a.md").rename(project / "notes/b.md")
    expect(["notes/a.md", "notes/b.md"], ["notes/b.md"])
    (project / "notes").rename(project / "ideas")
    expect(["notes/b.md", "ideas/b.md"], ["ideas/b.md"])
    (project / "ideas").rename(sandbox.root / "away")
    expect(["ideas/b.md"], [])
    (sandbox.root / "away").rename(project / "back")
    expect(["back/b.md"], ["back/b.md"])
    (project / "back/b.md").write_text("edited after moving in")
    expect(["back/b.md"], ["back/b.md"])
    shutil.rmtree(project / "back")
    expect(["back/b.md"], [])


def test_a_folder_moved_in_from_elsewhere_is_watched(project, expect, sandbox):
    (sandbox.root / "mine/deep").mkdir(parents=True)
    (sandbox.root / "mine").rename(project / "mine")
    (project / "b.md").write_text("x")
    expect(["b.md"], ["b.md", "notes/a.md"])
    (project / "mine/deep/c.md").write_text("x")
    expect(["mine/deep/c.md"], ["b.md", "mine/deep/c.md", "notes/a.md"])


def test_git_checkout(wiki, project, expect, git):
    git("branch", "before")
    wiki.write(SHOP, "more/b.md", "x", author="me")
    expect(["more/b.md"], ["more/b.md", "notes/a.md"])
    git("checkout", "-q", "before")
    expect(["more/b.md"], ["notes/a.md"])
    assert git("rev-list", "--count", "HEAD") == "1\n"
    git("checkout", "-q", "--detach", "main")
    expect(["more/b.md"], ["more/b.md", "notes/a.md"])
    assert "no git branch" in wiki.problems()[0].problem


def test_edits_made_while_down_are_found_at_start(wiki, project, sandbox, git):
    wiki.close()
    (project / "notes/a.md").unlink()
    save(sandbox.folder, 'new "ü".md', "x")
    again = started_wiki(sandbox.folder)
    assert sorted(again.changes) == ['shop/new "ü".md', "shop/notes/a.md"]
    assert git("status", "--porcelain") == ""
    assert history.restore(again, SHOP, "notes/a.md", author="me").body == "first\n"
    again.close()


def test_edits_made_while_down_are_committed_though_git_failed_at_start(sandbox, git, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    save(sandbox.folder, "by hand.md", "x")
    with monkeypatch.context() as patch:
        patch.setattr(Repository, "uncommitted", full_disk)
        wiki = started_wiki(sandbox.folder)
    wiki.write(SHOP, "a.md", "x", author="me")
    wiki.close()
    assert git("status", "--porcelain") == ""


def test_obsidian_and_attachments_do_no_harm(wiki, project, expect, sandbox):
    for name in ("../../.obsidian/workspace.json", "../../.trash/old.md", "picture.png"):
        save(sandbox.folder, name, b"\xff\x00")
    (project / "b.md").write_text("![[picture.png]]")
    expect(["b.md"], ["b.md", "notes/a.md"])
    assert wiki.problems() == []


def test_flaws_are_named_until_mended_and_files_left_alone(wiki, sandbox):
    broken = save(sandbox.folder, "open.md", "---\ntitle: open fence\nthe body\n")
    save(sandbox.folder, "big.md", "x" * (MAX_PAGE_BYTES + 1))
    save(sandbox.folder, "../../stray.md", "x")
    wait_for(lambda: len(wiki.problems()) == 3)
    wiki.close()
    again = started_wiki(sandbox.folder)
    big, fence, stray = (each.problem for each in again.problems())
    assert "big.md is over 1 MiB" in big and "stray.md is in no project" in stray
    assert f"{broken}: its front matter has no closing" in fence
    assert broken.read_text() == again.read(SHOP, "open.md").body
    assert [path for (_, path), _ in again.scan()] == ["open.md"]
    broken.write_text("mended")
    assert len(again.problems()) == 2
    again.close()


def test_an_idle_wiki_writes_nothing_and_wakes_for_nothing(wiki, project, expect, sandbox):
    (project / "untracked.txt").write_text("x")
    (project / "b.md").write_text("x")
    expect(["b.md"], ["b.md", "notes/a.md"])
    jobs = (wiki._watcher._job, wiki._committer._job, wiki._homes._job)
    wait_for(lambda: all(job._due is None for job in jobs))

    def stamps():
        return {file: file.stat().st_mtime_ns for file in sandbox.folder.wiki.rglob("*.md")}

    before = stamps(), wiki.repository.head()
    wiki.read(SHOP, "b.md")
    time.sleep(0.5)
    assert all(job._due is None for job in jobs)
    assert (stamps(), wiki.repository.head(), wiki.changes) == (*before, [])


def test_a_wiki_that_cannot_be_watched_is_polled(sandbox, monkeypatch):
    def refuse(self):
        raise OSError("inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "start", refuse)
    monkeypatch.setattr(watcher, "_POLL_SECONDS", 0.1)
    wiki = started_wiki(sandbox.folder)
    save(sandbox.folder, "a.md", "x")
    wait_for(lambda: "shop/a.md" in wiki.changes)
    assert "watch limit" in wiki.problems()[0].problem
    wiki.close()


def test_a_flood_of_files_and_the_removal_of_a_whole_project(wiki, sandbox, git):
    for number in range(watcher._FLOOD + 100):
        save(sandbox.folder, f"{number % 30}/deep/{number}.md", "x")
    wait_for(lambda: wiki.count() == watcher._FLOOD + 100)
    wiki.flush()
    assert git("status", "--porcelain") == ""
    wiki.changes.clear()
    # Pages first: the home page is written again while some are left, which would foil rmtree.
    for page in list((sandbox.folder.wiki / "default").rglob("[0-9]*.md")):
        page.unlink()
    wait_for(lambda: wiki.count() == 0)
    wiki.flush()
    shutil.rmtree(sandbox.folder.wiki / "default")
    wait_for(lambda: len(set(wiki.changes)) == watcher._FLOOD + 100)
    wiki.flush()
    assert (wiki.count(SHOP), wiki.projects(), git("status", "--porcelain")) == (0, [], "")
