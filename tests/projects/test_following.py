"""What follows a checkout: its pages, its waiting work, and what the user chose for it."""

import shutil

import pytest

from ai_memory.common.git import git
from ai_memory.engine import Engine
from ai_memory.projects.registry import Projects
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.workstreams.store import Workstreams
from ai_memory_hooks.capture.choices import CaptureChoices
from ai_memory_hooks.capture.policy import Policy
from tests.support.agents import HookPlayer, Player
from tests.support.checkouts import greeting_in, leave_handoff, move_to_another_disk, rename, url
from tests.support.sandbox import NO_SERVER


def found_from(api, folder):
    answer = api.get("/api/search", params={"q": "zanzibar", "cwd": str(folder)})
    return [hit["path"] for hit in answer.raise_for_status().json()["hits"]]


@pytest.mark.parametrize("remote", [None, url("acme/shop")])
@pytest.mark.parametrize("move", [rename, move_to_another_disk])
def test_pages_and_handoffs_follow_a_move(sandbox, api, engine, remote, move):
    draft = sandbox.repo("draft", remote)
    session = leave_handoff(engine, draft)
    final = move(draft, sandbox.root / "final")
    assert "zanzibar" in greeting_in(engine, final)
    assert session.page in found_from(api, final)
    assert engine.projects.checkouts() == {str(final): session.project}


@pytest.mark.parametrize(
    "change", [("set-url", "origin", url("me/store")), ("add", "upstream", url("starter/kit"))]
)
def test_pages_and_handoffs_outlast_a_change_of_remotes(sandbox, api, engine, change):
    repo = sandbox.repo(remote=url("acme/shop"))
    session = leave_handoff(engine, repo)
    sandbox.git(repo, "remote", *change)
    assert "zanzibar" in greeting_in(engine, repo)
    assert session.page in found_from(api, repo)


def test_a_search_from_a_part_finds_its_parents_pages(sandbox, api, engine, repo):
    library = sandbox.repo("library")
    sandbox.git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    (sub := sandbox.root / "plain/sub").mkdir(parents=True)
    for part in (repo / "lib", sub):
        session = leave_handoff(engine, part.parent)
        assert found_from(api, part) == found_from(api, part.parent)
        assert session.page in found_from(api, part)


def test_a_second_clone_does_not_take_the_firsts_handoff(sandbox, engine):
    first = sandbox.repo("first", url("acme/shop"))
    session = leave_handoff(engine, first)
    shutil.copytree(first, sandbox.root / "second")
    greeting_in(engine, sandbox.root / "second")
    assert (
        [h.worktree for h in engine.recording.handoffs.find()] == [session.worktree] == [str(first)]
    )


def test_a_stranger_gets_nothing_and_the_old_checkout_all(sandbox, engine, repo):
    leave_handoff(engine, repo)
    workstreams = Workstreams(sandbox.folder)
    old = workstreams.open(str(repo), "default", may_exist=True, may_create=True)
    archive = rename(repo, sandbox.root / "archive")
    stranger = sandbox.repo()
    assert workstreams.open(str(stranger), "default", may_exist=True, may_create=True).id != old.id
    assert "zanzibar" not in greeting_in(engine, stranger)
    assert workstreams.open(str(archive), "default", may_exist=True, may_create=True).id == old.id
    assert "zanzibar" in greeting_in(engine, archive)


def test_two_checkouts_that_swap_places(sandbox, engine):
    one, two = sandbox.repo("one"), sandbox.repo("two")
    leave_handoff(engine, one, "Mend the zanzibar adder")
    leave_handoff(engine, two, "Mend the quito adder")
    aside = rename(one, sandbox.root / "aside")
    rename(two, one)
    rename(aside, two)
    assert "quito" in greeting_in(engine, one)
    assert "zanzibar" in greeting_in(engine, two)


def test_handoffs_of_linked_worktrees_follow(sandbox, engine, repo):
    feature, moved = sandbox.root / "feature", sandbox.root / "moved"
    sandbox.git(repo, "worktree", "add", "-q", feature)
    project = leave_handoff(engine, feature).project
    sandbox.git(repo, "worktree", "move", feature, moved)
    assert "zanzibar" in greeting_in(engine, moved)
    rename(repo, sandbox.root / "final")  # The worktree's pointer leads nowhere now.
    assert engine.projects.resolve(str(moved)).project == project


def test_a_clone_that_leaves_a_template_takes_its_handoff(sandbox, engine):
    bakery, clinic = (sandbox.repo(name, url("starter/kit")) for name in ("bakery", "clinic"))
    leave_handoff(engine, bakery, "Bake")
    leave_handoff(engine, clinic)
    sandbox.git(clinic, "remote", "set-url", "origin", url("me/clinic"))
    assert "zanzibar" in greeting_in(engine, clinic)
    assert {s.project.name for s in engine.recording.sessions()} == {"starter-kit", "me-clinic"}


def test_work_that_waited_in_the_spool_follows(sandbox, repo):
    Projects(sandbox.folder).resolve(str(repo), remember=True)
    HookPlayer(sandbox, repo, env=NO_SERVER).work("Mend the zanzibar adder").end()
    final = rename(repo, sandbox.root / "final")
    assert "zanzibar" in HookPlayer(sandbox, final, "codex").start()


def test_a_move_that_a_crash_cut_short_is_finished_at_the_next_start(sandbox, repo):
    with Engine(sandbox.folder) as engine:
        leave_handoff(engine, repo)
    final = rename(repo, sandbox.root / "final")
    Projects(sandbox.folder).resolve(str(final))  # Saves the move, and has no journal to tell.
    with Engine(sandbox.folder) as engine:
        assert [h.worktree for h in engine.recording.handoffs.find()] == [str(final)]


@pytest.mark.parametrize("chosen_for", ["clients/shop", "clients"])
def test_choices_and_routes_follow(sandbox, engine, chosen_for):
    repo, chosen = sandbox.repo("clients/shop"), sandbox.root / chosen_for
    leave_handoff(engine, repo)
    data_dir, servers = str(sandbox.folder.root), Routing(sandbox.folder)
    CaptureChoices(data_dir).set_folder(str(chosen), capture=False, ignore_paths=["**/.env"])
    servers.add(TeamServer("team", "http://127.0.0.1:1", is_default=True), "key")
    servers.add(TeamServer("client", "http://127.0.0.1:2", folders=[str(chosen)]), "key")
    final = rename(repo, sandbox.root / "final")
    engine.projects.resolve(str(final))
    assert Policy(str(final), data_dir).is_turned_off
    assert Policy(str(final), data_dir).ignores(".env")
    assert servers.route("", str(final)) == "client"


def test_a_move_from_under_a_marker_sends_no_work_to_the_default_server(sandbox, engine):
    repo = sandbox.repo("home/private/diary")
    (repo.parent / ".ai-memory.toml").write_text('server = "local"')
    Routing(sandbox.folder).add(TeamServer("team", "http://127.0.0.1:1", is_default=True), "key")
    leave_handoff(engine, repo)
    agent = Player(engine, rename(repo, sandbox.home / "diary")).work()
    assert engine.recording.session(agent.key).server == ""


def test_gits_variables_do_not_stick_to_the_server(sandbox, repo):
    other = sandbox.repo("other")
    sandbox.git(other, "switch", "-qc", "other-branch")
    inside_a_git_hook = {
        "GIT_DIR": str(repo / ".git"),
        "GIT_WORK_TREE": str(repo),
        "GIT_INDEX_FILE": str(repo / ".git/index"),
        "GIT_NAMESPACE": "theirs",
    }
    HookPlayer(sandbox, repo, env=inside_a_git_hook).start()
    HookPlayer(sandbox, other).work().end()
    assert [h["branch"] for h in sandbox.json("handoffs", cwd=other)["handoffs"]] == [
        "other-branch"
    ]
    sandbox.cli("stop")
    assert "other/sessions/" in sandbox.git(sandbox.folder.wiki, "ls-tree", "-r", "HEAD")
    assert sandbox.git(repo, "status", "--porcelain") == ""


def test_gits_variables_do_not_reach_a_users_checkout(sandbox, repo, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(sandbox.repo("other") / ".git"))
    assert git(str(repo), "rev-parse", "--git-dir") == ".git\n"


def test_bootstrap_in_a_submodule_reads_its_parent(sandbox, api, engine, repo):
    library = sandbox.repo("library")
    sandbox.git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    (repo / "AGENTS.md").write_text(
        "# Rules\n\nNever deploy zanzibar on a Friday, for any reason.\n"
    )
    api.post("/api/bootstrap/pages", json={"cwd": str(repo / "lib")}).raise_for_status()
    assert "on a Friday" in Player(engine, repo / "lib").start()
