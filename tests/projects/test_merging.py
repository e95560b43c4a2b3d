"""`project merge`, `rename` and `split`, through real servers."""

import os
import shutil
import subprocess
import sys

import pytest

from ai_memory.engine import Engine
from ai_memory.merging.merge import finish_merge
from ai_memory.merging.plan import MergePlan, outcome_file, plan_file
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.search.query import Query
from ai_memory.team_server.rights import Rights
from ai_memory.team_server.users import Users
from ai_memory.upkeep.aging.reading import ReadLog
from ai_memory.upkeep.opaque_ids import page_mark, project_mark
from ai_memory.wiki import editing, feedback
from ai_memory.wiki.links import Resolver
from tests.support.agents import HookPlayer, Player
from tests.support.checkouts import greeting_in, leave_handoff, url

OLD, NEW, OTHER = (Project("default", name) for name in ("old", "new", "other"))
# Runs a merge, and is killed just before it renames or deletes a file for the Nth time.
KILLED_MERGE = """
import os, sys
from ai_memory.storage.data_folder import DataFolder
from ai_memory.merging.merge import finish_merge
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.rmdir"):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
finish_merge(DataFolder.locate())
"""


def merge(sandbox, source=OLD, target=NEW, *, is_rename=False):
    plan_file(sandbox.folder).write(MergePlan(source, target, is_rename))
    finish_merge(sandbox.folder)
    assert outcome_file(sandbox.folder).read().problem == ""


def write(engine, project, path, body, **meta):
    return engine.wiki.write(project, path, body, author="test", meta=meta)


def destinations(engine, project, path):
    linked = Resolver(engine.wiki).linked(engine.wiki.read(project, path))
    return [engine.wiki.read(*place).body.strip() for place in linked]


@pytest.fixture
def two_projects(sandbox):
    """Each has a checkout, a waiting handoff and a page `notes/db.md`."""
    with Engine(sandbox.folder) as engine:
        for project in (OLD, NEW):
            leave_handoff(engine, sandbox.repo(project.name))
            write(engine, project, "notes/db.md", f"{project.name} database")
        write(engine, OLD, "index.md", "[[db]] and [it](notes/db.md) and `[[db]]`")
        write(engine, OTHER, "see.md", "[[default/old/notes/db|there]] and [[old:index]]")


def check_merged(sandbox):
    assert not (sandbox.folder.wiki / "default/old").exists()
    with Engine(sandbox.folder) as engine:
        engine.recording.catch_up()
        sessions = engine.recording.sessions()
        assert [each.project for each in (*sessions, *engine.recording.handoffs.find())] == [
            NEW
        ] * 4
        assert {engine.wiki.read(NEW, s.page).get("session_id") for s in sessions} == {
            s.session_id for s in sessions
        }
        assert engine.wiki.count(NEW) == 7
        assert engine.wiki.read(NEW, "notes/db.md").body.strip() == "new database"
        assert destinations(engine, NEW, "index.md") == ["old database"]
        assert "`[[db]]`" in engine.wiki.read(NEW, "index.md").body
        assert destinations(engine, OTHER, "see.md")[0] == "old database"
        assert len(destinations(engine, OTHER, "see.md")) == 2
        assert {hit.project for hit in engine.search.search(Query(text="database"))} == {"new"}
        assert engine.projects.resolve(str(sandbox.root / "old")).project == NEW
        assert engine.problems() == []
    wiki = sandbox.folder.wiki
    log = sandbox.git(wiki, "log", "--follow", "--format=%an", "--", "default/new/notes/db-2.md")
    assert log.splitlines() == ["project merge", "test"]
    assert sandbox.git(wiki, "status", "--porcelain") == ""


def test_merge_keeps_both_pages_and_mends_links(sandbox, two_projects):
    said = sandbox.cli("project", "merge", "old", cwd=sandbox.root / "new").stdout
    assert "notes/db.md was taken, so it is notes/db-2.md" in said
    assert "already" in sandbox.cli("project", "merge", "old", "new").stdout
    sandbox.cli("stop")
    check_merged(sandbox)


@pytest.mark.parametrize("first", range(1, 4))
def test_a_merge_that_is_killed_again_and_again_ends_whole(sandbox, two_projects, first):
    plan_file(sandbox.folder).write(MergePlan(OLD, NEW, is_rename=False))
    kills = 0
    while plan_file(sandbox.folder).path.exists():
        done = subprocess.run([sys.executable, "-c", KILLED_MERGE, str(first + kills * 3)])
        assert done.returncode in (0, -9)
        kills += 1
    assert kills > 2
    check_merged(sandbox)


def test_the_next_start_finishes_a_merge(sandbox, two_projects):
    plan_file(sandbox.folder).write(MergePlan(OLD, NEW, is_rename=False))
    assert subprocess.run([sys.executable, "-c", KILLED_MERGE, "6"]).returncode == -9
    assert sandbox.json("project", cwd=sandbox.root / "old")["project"] == "new"
    sandbox.cli("stop")
    check_merged(sandbox)


def test_a_merge_that_fails_says_why_and_can_be_run_again(sandbox, two_projects):
    (sandbox.folder.wiki / "default/old/art").mkdir()
    (sandbox.folder.wiki / "default/old/art/logo.png").write_bytes(b"logo")
    (obstacle := sandbox.folder.wiki / "default/new/art").write_text("A file, not a folder")
    assert "new/art" in sandbox.cli("project", "merge", "old", "new", check=False).stderr
    assert "did not finish" in str(sandbox.json("status", check=False)["problems"])
    obstacle.unlink()
    sandbox.cli("project", "merge", "old", "new")
    sandbox.cli("stop")
    assert (obstacle / "logo.png").read_bytes() == b"logo"
    check_merged(sandbox)


def test_rename_keeps_the_server_the_handoff_the_settings_and_the_old_name(sandbox, repo):
    server = sandbox.serve()
    (repo / ".ai-memory.toml").write_text('project = "shop"')
    HookPlayer(sandbox, repo).work("Mend the zanzibar adder").end()
    sandbox.cli("project", "at-start", "offer", cwd=repo)
    sandbox.cli("project", "rename", "acme/store", cwd=repo)
    shown = sandbox.json("project", cwd=repo)
    assert (shown["workspace"], shown["project"], shown["at_start"]) == ("acme", "store", "offer")
    assert shown["unconfirmed"] is None
    assert sandbox.json("search", "zanzibar", "--project", "shop")["hits"][0]["project"] == "store"
    assert sandbox.json("project", cwd=sandbox.repo("another/shop"))["project"] == "shop-2"
    sandbox.cli("project", "rename", "store", "default/shop")
    assert sandbox.json("project", cwd=repo)["project"] == "shop"
    assert "zanzibar" in HookPlayer(sandbox, repo, "codex").start()
    assert sandbox.address()["pid"] == server["pid"]


def test_what_was_kept_apart_says_how_to_join_it(sandbox, repo):
    HookPlayer(sandbox, repo).work("Mend the zanzibar adder").end()
    sandbox.json("handoffs", cwd=repo)
    shutil.rmtree(repo)
    sandbox.repo()
    for command in ("project", "status"):
        said = sandbox.cli(command, cwd=repo, check=False).stdout
        assert "ai-memory project merge default/shop" in said
    sandbox.cli("project", "merge", "default/shop", cwd=repo)
    assert "zanzibar" in HookPlayer(sandbox, repo, "codex").start()
    assert "merge" not in sandbox.cli("project", cwd=repo).stdout


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"source": "nowhere", "target": "new"}, "There is no project default/nowhere"),
        ({"source": "old", "target": "nowhere"}, "There is no project default/nowhere"),
        ({"source": "old", "target": "OLD"}, "into itself"),
        ({"source": "old", "target": "_global"}, "_global"),
        ({"source": "old", "target": "routed"}, "on the server team"),
        ({"source": "old", "target": "NEW", "rename": True}, "already"),
        ({"source": "old", "target": "Old", "rename": True}, "one folder"),
        ({"source": "old", "target": "../../out", "rename": True}, "cannot name"),
        ({"source": "old", "target": "~member/own", "rename": True}, "cannot name"),
        ({"source": "old", "target": "", "rename": True}, "cannot name"),
    ],
)
def test_what_cannot_be_done_changes_nothing(sandbox, api, engine, request_body, cause):
    for project in (OLD, NEW):
        write(engine, project, "a.md", "Text")
    routed = str(sandbox.repo("routed"))
    engine.projects.resolve(routed, remember=True)
    Routing(sandbox.folder).add(TeamServer("team", "http://127.0.0.1:1", folders=[routed]), "key")
    answer = api.post("/api/project/merge", json=request_body, params={"cwd": str(sandbox.root)})
    assert cause in answer.json()["problem"]
    assert plan_file(sandbox.folder).read() is None


def test_nobody_gains_access_by_a_merge_and_private_pages_follow(sandbox):
    with Engine(sandbox.folder) as engine:
        write(engine, OLD.private_to("reader"), "mine.md", "Private")
    users = Users(sandbox.folder)
    for user in ("writer", "reader", "outsider"):
        users.add_user(user)
    users.restrict(OLD, restricted=True)
    users.grant(OLD, "writer", "write")
    users.grant(OLD, "reader", "write")
    users.grant(NEW, "reader", "read")
    users.grant(NEW, "outsider", "write")
    merge(sandbox)
    merge(sandbox, NEW, OTHER, is_rename=True)
    levels = [Rights(Users(sandbox.folder), user).level(OTHER) for user in users.by_name]
    assert levels == ["write", "read", None]
    assert (sandbox.folder.wiki / str(OTHER.private_to("reader")) / "mine.md").exists()


def test_upkeeps_records_follow(sandbox):
    with Engine(sandbox.folder) as engine:
        agent = Player(engine, sandbox.repo("old")).work()
        agent.prompt("I always use pnpm, in all my projects.")
        page = write(engine, OLD, "a.md", "See [[default/old/b]] and [[nowhere]].")
        for name in ("b.md", "c.md"):
            write(engine, OLD, name, "We keep orders in one table, and archive them every night.")
        findings = engine.upkeep.lint(OLD)
        assert {finding.kind for finding in findings} == {"broken-link", "duplicate"}
        for finding in findings:
            engine.upkeep.answer(OLD, finding.id, "dismiss", None, "test")
        engine.upkeep.note_read(page, "codex")
        engine.wiki.remark(engine.wiki.read(OLD, "a.md"), "wrong", "It is", author="test")
    os.utime(sandbox.folder.wiki / "default/old/a.md", (10**9, 10**9))
    merge(sandbox, is_rename=True)
    with Engine(sandbox.folder) as engine:
        page = engine.wiki.read(NEW, "a.md")
        assert "[[default/new/b]]" in page.body
        assert page.modified.year == 2001
        assert len(feedback.doubts(sandbox.folder, page)) == 1
        assert [finding.kind for finding in engine.upkeep.lint(NEW)] == ["stale"]
        (preference,) = engine.wiki.recent([GLOBAL], 10)
        assert project_mark(NEW) in preference.get("derived_from")
        assert editing.is_as_generated(preference.content)
    assert ReadLog(sandbox.folder.root / "upkeep/reads.jsonl").of(page_mark(NEW, "a.md")).count == 1
    evidence = (sandbox.folder.root / "upkeep/profile.json").read_text()
    assert '"new"' in evidence
    assert '"old"' not in evidence


def test_attachments_relations_and_odd_files_follow(sandbox):
    with Engine(sandbox.folder) as engine:
        for project in (OLD, NEW):
            write(engine, project, "later.md", f"{project.name} later")
            (sandbox.folder.wiki / str(project) / "art").mkdir()
            (sandbox.folder.wiki / str(project) / "art/logo.png").write_text(project.name)
        body = "![[logo.png]] ![](art/logo.png)"
        write(engine, OLD, "a.md", body, superseded_by="later.md", relations={"see": ["later"]})
    (sandbox.folder.wiki / "default/old/latin.md").write_bytes(b"caf\xe9 [[later]]\r\n")
    merge(sandbox)
    folder = sandbox.folder.wiki / "default/new"
    text = (folder / "a.md").read_text()
    assert "![[default/new/art/logo-2.png]] ![](art/logo-2.png)" in text
    assert text.count("later-2.md") == 2
    assert (folder / "art/logo-2.png").read_text() == "old"
    assert (folder / "latin.md").read_bytes() == b"caf\xe9 [[default/new/later-2]]\r\n"


def test_bootstrap_does_not_revive_a_deleted_page_after_a_rename(sandbox, repo):
    (repo / "README.md").write_text("# Shop\n\nIt sells bread to the whole of the town, daily.\n")
    sandbox.cli("bootstrap", cwd=repo)
    wiki = sandbox.folder.wiki
    path = next((wiki / "default/shop").rglob("[!_]*.md")).relative_to(wiki / "default/shop")
    sandbox.cli("delete-page", "--path", path, cwd=repo)
    sandbox.cli("project", "rename", "store", cwd=repo)
    sandbox.cli("bootstrap", cwd=repo)
    assert not (wiki / "default/store" / path).exists()


def test_split_takes_a_checkouts_own_work_and_leaves_the_rest(sandbox, api, engine):
    bakery, clinic = (sandbox.repo(name, url("starter/kit")) for name in ("bakery", "clinic"))
    shared = leave_handoff(engine, bakery, "Bake").project
    leave_handoff(engine, clinic)
    engine.recording.catch_up()
    own = api.post("/api/project/split", params={"cwd": str(clinic)}).json()["project"]
    engine.recording.catch_up()
    assert {hit.project for hit in engine.search.search(Query(text="zanzibar"))} == {own}
    assert own != shared.name
    assert "zanzibar" in greeting_in(engine, clinic)
    again = api.post("/api/project/split", params={"cwd": str(clinic)})
    assert "No other checkout" in again.json()["problem"]


def test_a_purge_after_a_rename_reaches_the_history_under_the_old_name(sandbox, repo):
    sandbox.cli("write-page", "--path", "a.md", "--body", "Zanzibar is the client.", cwd=repo)
    sandbox.cli("project", "rename", "store", cwd=repo)
    sandbox.cli("purge", "page", "a.md", "--yes", cwd=repo)
    sandbox.cli("stop")
    assert "Zanzibar" not in sandbox.git(sandbox.folder.wiki, "log", "--all", "-p")
