"""In allowlist mode, only a marker that is the user's own turns recording on."""

import json
import shutil

import pytest

from ai_memory_hooks.capture.choices import set_mode
from ai_memory_hooks.small_files import name_for
from tests.support.agents import HookPlayer
from tests.support.homes import put
from tests.support.hook_events import spooled

NAME = ".ai-memory.toml"


@pytest.fixture(autouse=True)
def allowlist(sandbox):
    set_mode(str(sandbox.folder.root), "allowlist")


@pytest.fixture
def is_recorded(sandbox):
    def check(folder, env=None):
        before = len(spooled(sandbox))
        HookPlayer(sandbox, folder, env=env).prompt("hello")
        return len(spooled(sandbox)) > before

    return check


@pytest.fixture
def commit(sandbox):
    def add(repo, name=NAME):
        put(repo / name, 'workspace = "acme"\n')
        sandbox.git(repo, "add", "-A")
        sandbox.git(repo, "commit", "-qm", f"Add {name}")

    return add


@pytest.fixture
def clone(sandbox, repo):
    def make(*options):
        sandbox.git(sandbox.root, "clone", "-q", *options, repo, "clone")
        return sandbox.root / "clone"

    return make


@pytest.fixture
def watched_git(sandbox):
    """An environment in which git notes each of its runs, and the file of those notes."""
    runs = put(sandbox.root / "runs", "")
    script = f'#!/bin/sh\necho run >>"{runs}"\nexec "{shutil.which("git")}" "$@"\n'
    put(sandbox.root / "bin" / "git", script).chmod(0o755)
    return {"PATH": str(sandbox.root / "bin")}, runs


def test_a_clone_is_not_recorded_until_the_user_agrees(
    sandbox, repo, commit, clone, is_recorded, watched_git
):
    commit(repo)
    cloned, before = clone(), sandbox.stored_bytes()
    env, runs = watched_git
    assert not is_recorded(cloned, env)
    assert (sandbox.stored_bytes(), runs.read_text()) == (before, "")
    for command in ("capture", "status"):
        assert "`ai-memory capture on`" in sandbox.cli(command, cwd=cloned).stdout
    sandbox.stop_server()
    sandbox.cli("capture", "on", cwd=cloned)
    assert is_recorded(cloned)


@pytest.mark.parametrize(
    "setting",
    ["index.version=2", "index.version=4", "core.splitIndex=1", "core.logAllRefUpdates=0"],
)
def test_work_in_a_clone_is_no_agreement(sandbox, repo, commit, clone, is_recorded, setting):
    commit(repo)
    cloned = clone("--no-local", "-c", setting)
    assert not is_recorded(cloned)
    commit(cloned, "other.txt")
    sandbox.git(cloned, "worktree", "add", "-q", sandbox.root / "feature")
    sandbox.git(cloned, "remote", "remove", "origin")
    assert not is_recorded(cloned)
    assert not is_recorded(sandbox.root / "feature")


@pytest.mark.parametrize(
    "steps",
    [
        ["commit -q --amend -m Again"],
        ["reset -q --soft HEAD~", "commit -qm Squashed"],
        ["checkout -q --orphan fresh", "commit -qm Fresh"],
    ],
)
def test_rewriting_a_clones_history_is_no_agreement(
    sandbox, repo, commit, clone, is_recorded, steps
):
    commit(repo)
    cloned = clone()
    for step in steps:
        sandbox.git(cloned, *step.split())
    assert not is_recorded(cloned)


def test_git_is_asked_once_at_most(repo, commit, clone, is_recorded, watched_git):
    commit(repo)
    commit(cloned := clone(), "other.txt")
    assert not is_recorded(cloned)
    env, runs = watched_git
    assert not is_recorded(cloned, env)
    assert runs.read_text() == ""


@pytest.mark.parametrize("name", [NAME, f"web/{NAME}"])
def test_a_marker_that_a_pull_brings_needs_a_yes(sandbox, repo, commit, clone, is_recorded, name):
    commit(cloned := clone(), "other.txt")
    commit(repo, name)
    sandbox.git(cloned, "pull", "-q", "--no-rebase", "--no-edit")
    assert not is_recorded((cloned / name).parent)


def test_a_marker_from_an_archive_needs_a_yes_and_one_outside_git_does_not(
    sandbox, repo, commit, is_recorded
):
    commit(repo)
    sandbox.git(repo, "archive", "-o", sandbox.root / "shop.tar", "HEAD")
    shutil.unpack_archive(sandbox.root / "shop.tar", sandbox.root / "unpacked")
    assert not is_recorded(sandbox.root / "unpacked")
    assert is_recorded(put(sandbox.root / "plain" / NAME, "").parent)


def test_an_outer_clones_marker_does_not_opt_in_what_is_inside(sandbox, repo, commit, is_recorded):
    commit(repo)
    sandbox.git(sandbox.home, "clone", "-q", repo, "outer")
    assert not is_recorded(sandbox.repo("home/outer/inner"))
    put(sandbox.home / NAME, "")
    assert is_recorded(sandbox.home / "outer" / "inner")


def test_a_marker_that_the_user_made_counts(repo, commit, clone, is_recorded, watched_git):
    cloned = clone()
    put(cloned / NAME, "")
    commit(repo)
    env, runs = watched_git
    assert is_recorded(cloned, env) and is_recorded(repo, env)
    assert runs.read_text() == ""


def test_it_counts_once_committed_and_pushed_and_after_the_log_expires(
    sandbox, commit, clone, is_recorded
):
    commit(cloned := clone())
    sandbox.git(cloned, "push", "-q", "origin", "HEAD:refs/heads/feature")
    assert is_recorded(cloned)
    sandbox.git(cloned, "reflog", "expire", "--expire=all", "--all")
    (cloned / NAME).write_text("")
    assert is_recorded(cloned.rename(sandbox.root / "moved"))


def test_a_new_clone_in_the_same_place_inherits_nothing(repo, commit, clone, is_recorded):
    commit(cloned := clone())
    assert is_recorded(cloned)
    shutil.rmtree(cloned)
    commit(repo)
    assert not is_recorded(clone())


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize("sign", ["projects.json", "parsed marker"])
def test_a_marker_in_use_before_the_upgrade_counts(
    sandbox, repo, commit, clone, is_recorded, sign, is_upgraded
):
    commit(repo)
    cloned, data = clone(), sandbox.folder.root
    put(data / "format", "1\n")
    if sign == "projects.json":
        project = {"project": {"workspace": "acme", "name": "clone"}, "checkouts": [str(cloned)]}
        put(data / sign, json.dumps([project]))
    else:
        put(data / "run" / "markers" / name_for(str(cloned / NAME)), "{}")
    if is_upgraded:
        sandbox.folder.prepare()
    assert is_recorded(cloned)
    sandbox.git(sandbox.root, "clone", "-q", repo, "later")
    assert not is_recorded(sandbox.root / "later")
