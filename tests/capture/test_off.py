"""Off is off: for changes made at once, for every spelling of a path, and after a move."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest

from ai_memory.client import Client
from ai_memory.projects.capture_status import choose_for_folder
from ai_memory_hooks.capture.choices import CaptureChoices
from ai_memory_hooks.capture.policy import Policy
from tests.support.agents import HookPlayer
from tests.support.hook_events import spooled
from tests.support.sandbox import NO_SERVER


@pytest.fixture
def policy(sandbox):
    return lambda folder: Policy(str(folder), str(sandbox.folder.root))


@pytest.fixture
def is_off(policy):
    return lambda folder: policy(folder).gate().outcome == "drop"


@pytest.fixture
def choose(sandbox):
    return lambda folder, **choices: choose_for_folder(sandbox.folder, str(folder), **choices)


def test_changes_made_at_once_by_commands_and_the_server_all_hold(sandbox, repo, policy):
    sandbox.serve()
    server = Client(sandbox.folder.root)
    folders = [sandbox.repo(f"client-{number}") for number in range(12)]
    with ThreadPoolExecutor(20) as pool:
        jobs = [pool.submit(sandbox.cli, "capture", "off", folder) for folder in folders[:6]]
        jobs += [pool.submit(sandbox.cli, "capture", "ignore", name, cwd=repo) for name in "abc"]
        jobs.append(pool.submit(sandbox.cli, "capture", "pause"))
        for folder in folders[6:]:
            change = {"path": str(folder), "capture": False}
            jobs.append(pool.submit(server.post, "/api/capture", change))
    for job in jobs:
        job.result()
    assert all(policy(folder).is_turned_off for folder in folders)
    assert sorted(policy(repo).own_patterns()) == ["a", "b", "c"]
    assert policy(repo).choices.paused


def test_a_change_through_choices_that_were_read_earlier_undoes_nothing(sandbox, repo, choose):
    earlier = CaptureChoices(str(sandbox.folder.root))
    choose(repo, capture=False)
    earlier.resume()
    assert CaptureChoices(str(sandbox.folder.root)).folders[str(repo)]["capture"] is False


@pytest.mark.parametrize(
    "spelling",
    ["{}/my notes/", "{}//my notes/.", "{}/x/../my notes", "{}/link", "file://{}/my%20notes"],
)
def test_any_spelling_of_the_working_folder_is_off(sandbox, choose, spelling):
    (sandbox.root / "my notes").mkdir()
    (sandbox.root / "link").symlink_to("my notes")
    choose(sandbox.root / "my notes", capture=False)
    agent = HookPlayer(sandbox, sandbox.root)
    agent.send("user-prompt-submit", cwd=spelling.format(sandbox.root), prompt="private")
    assert spooled(sandbox) == []


def test_letter_case_and_unicode_form_count_only_on_linux(
    sandbox, choose, policy, is_off, monkeypatch
):
    folder = sandbox.root / normalize("NFC", "Café")
    folder.mkdir()
    choose(folder, capture=False)
    choose(sandbox.home, ignore_paths=[normalize("NFC", "Résumé/**")])
    other = sandbox.root / normalize("NFD", "CAFÉ") / "src"
    if sys.platform == "linux":
        assert not is_off(other)
        monkeypatch.setattr(sys, "platform", "darwin")
    assert is_off(other)
    assert policy(sandbox.home).ignores(normalize("NFD", "résumé/a.txt"))


def test_a_folder_that_became_a_link_is_off_at_both_ends_and_on_at_both(sandbox, choose, is_off):
    folder, disk = sandbox.root / "notes", sandbox.root / "disk"
    folder.mkdir()
    choose(folder, capture=False)
    folder.rename(disk)
    folder.symlink_to(disk)
    assert is_off(folder) and is_off(disk)
    choose(disk, capture=True)
    assert not is_off(folder) and not is_off(disk)


def test_what_is_linked_into_an_off_folder_is_off(sandbox, repo, choose, is_off):
    work = sandbox.root / "work"
    work.mkdir()
    (work / "shop").symlink_to(repo)
    (work / "plain").symlink_to(sandbox.home)
    choose(work, capture=False)
    assert [is_off(path) for path in (work / "shop", repo, work / "plain")] == [True] * 3
    assert not is_off(sandbox.home)


def test_a_home_behind_a_link_keeps_its_marker_and_patterns(sandbox, policy, monkeypatch):
    repo = sandbox.repo("home/shop")
    (sandbox.home / ".ai-memory.toml").write_text('[capture]\nignore_paths = ["~/notes/**"]\n')
    (sandbox.root / "link").symlink_to(sandbox.home)
    monkeypatch.setenv("HOME", str(sandbox.root / "link"))
    assert policy(repo).ignores(str(sandbox.home / "notes" / "a.txt"))


def move_to_another_disk(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)


@pytest.mark.parametrize("move", [shutil.move, move_to_another_disk])
def test_an_off_repository_stays_off_when_it_moves(sandbox, repo, choose, policy, is_off, move):
    sandbox.repo("shop/vendor/inner")
    choose(repo, capture=False, ignore_paths=["secrets/**"])
    moved = sandbox.root / "renamed"
    move(repo, moved)
    assert is_off(moved) and is_off(moved / "vendor" / "inner")
    assert str(repo) in policy(moved).gate().reason
    assert not is_off(sandbox.repo("stranger"))

    choose(moved, capture=True)
    assert not is_off(moved)
    assert policy(moved).ignores("secrets/key")
    assert not is_off(moved.rename(sandbox.root / "again"))


def test_an_off_folder_outside_git_stays_off_when_it_is_renamed(sandbox, choose, is_off):
    (sandbox.root / "taxes" / "2026").mkdir(parents=True)
    choose(sandbox.root / "taxes", capture=False)
    moved = (sandbox.root / "taxes").rename(sandbox.root / "papers")
    assert is_off(moved) and is_off(moved / "2026")
    assert not is_off(sandbox.home)
    choose(moved, capture=True)
    assert not is_off(moved)


def test_a_renamed_folder_of_repositories_keeps_its_off_and_its_exception(sandbox, choose, is_off):
    sandbox.repo("work/acme/client")
    choose(sandbox.root / "work", capture=False)
    choose(sandbox.repo("work/own"), capture=True)
    choose(sandbox.root / "work", capture=False)
    jobs = (sandbox.root / "work").rename(sandbox.root / "jobs")
    assert is_off(jobs / "acme" / "client")
    assert not is_off(jobs / "own")


def test_an_off_beats_an_on_that_was_left_where_it_moves_to(sandbox, repo, choose, is_off):
    old = sandbox.repo("old")
    choose(old, capture=True)
    choose(repo, capture=False)
    shutil.rmtree(old)
    assert is_off(repo.rename(old))


def test_a_repository_made_without_templates_is_followed_too(sandbox, repo, choose, is_off):
    (repo / ".git" / "description").unlink()
    choose(repo, capture=False)
    assert is_off(repo.rename(sandbox.root / "renamed"))


def test_an_off_from_the_first_format_follows_its_repository(sandbox, repo, is_off):
    sandbox.folder.root.mkdir()
    (sandbox.folder.root / "format").write_text("1\n")
    stored = {"paused": False, "folders": {str(repo): {"capture": False}}}
    (sandbox.folder.root / "capture.json").write_text(json.dumps(stored))
    sandbox.folder.prepare()
    assert is_off(repo.rename(sandbox.root / "renamed"))


@pytest.mark.parametrize("is_served", [False, True])
def test_off_says_what_is_kept_and_how_to_purge_it(sandbox, repo, is_served):
    assert "Nothing has been recorded" in sandbox.cli("capture", "off", sandbox.repo("new")).stdout
    HookPlayer(sandbox, repo, env=NO_SERVER).work("Mend the wombat").end()
    if is_served:
        sandbox.cli("hook-drain")
    said = sandbox.cli("capture", "off", repo, env=NO_SERVER).stdout
    assert "is kept" in said
    command = said.partition("`ai-memory ")[2].partition("`")[0].split()
    sandbox.cli(*command, "--yes")
    assert b"wombat" not in sandbox.stored_bytes()
