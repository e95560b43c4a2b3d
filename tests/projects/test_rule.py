"""Which checkouts share a project, and which stay apart."""

import random
import shutil
import time

import pytest

from ai_memory.projects.git_remote import identity_of
from ai_memory.projects.registry import Projects
from tests.support.checkouts import copy_with_new_times, move_to_another_disk, rename, url


def relatives_of(sandbox, path):
    return list(Projects(sandbox.folder).relatives(str(path)))


def from_upstream(sandbox, folder, origin, upstream):
    repo = sandbox.repo(folder, origin and url(origin))
    sandbox.git(repo, "remote", "add", "upstream", url(upstream))
    return repo


@pytest.mark.parametrize(
    "origins", [("me/bakery", "me/clinic"), (None, None), ("bakery/kit", "clinic/kit")]
)
@pytest.mark.parametrize("is_kit_known", [False, True])
def test_strangers_with_one_upstream_stay_apart(sandbox, project_of, origins, is_kit_known):
    if is_kit_known:
        project_of(sandbox.repo("kit", url("starter/kit")))
    bakery = from_upstream(sandbox, "bakery", origins[0], "starter/kit")
    clinic = from_upstream(sandbox, "clinic", origins[1], "starter/kit")
    assert project_of(bakery) != project_of(clinic)


@pytest.mark.parametrize("copy", [copy_with_new_times, shutil.copytree])
@pytest.mark.parametrize("is_first_deleted", [False, True])
def test_copies_of_a_template_stay_apart(sandbox, project_of, copy, is_first_deleted):
    template = sandbox.repo("template")
    projects = [project_of(template), project_of(copy(template, sandbox.root / "bakery"))]
    if is_first_deleted:
        shutil.rmtree(sandbox.root / "bakery")
    projects += [project_of(copy(template, sandbox.root / "clinic")), project_of(template)]
    assert [each.name for each in projects] == ["template", "bakery", "clinic", "template"]


def test_a_templates_remote_is_let_go_once_its_clone_has_its_own(sandbox, project_of):
    bakery = sandbox.repo("bakery", url("starter/kit"))
    before = project_of(bakery)
    sandbox.git(bakery, "remote", "set-url", "origin", url("me/bakery"))
    assert project_of(sandbox.repo("clinic", url("starter/kit"))) != before
    assert project_of(sandbox.repo("second", url("me/bakery"))) == before
    assert project_of(bakery) == before


@pytest.mark.parametrize("change", [("set-url", "origin", url("me/clinic")), ("remove", "origin")])
def test_a_second_clone_of_a_template_leaves_with_its_remote(sandbox, project_of, change):
    bakery, clinic = (sandbox.repo(name, url("starter/kit")) for name in ("bakery", "clinic"))
    shared = project_of(bakery)
    assert project_of(clinic) == shared
    sandbox.git(clinic, "remote", *change)
    assert project_of(clinic) != shared
    assert project_of(bakery) == shared
    assert relatives_of(sandbox, clinic) == [shared]


@pytest.mark.parametrize("change", [("set-url", "origin", url("me/bakery")), ("remove", "origin")])
def test_the_first_clone_of_a_template_keeps_the_project_to_itself(sandbox, project_of, change):
    bakery, *others = (sandbox.repo(name, url("starter/kit")) for name in ("bakery", "a", "b"))
    (shared,) = set(map(project_of, [bakery, *others]))
    sandbox.git(bakery, "remote", *change)
    assert project_of(bakery) == shared
    assert project_of(others[0]) == project_of(others[1]) != shared
    assert relatives_of(sandbox, others[0]) == [shared]


def test_a_deleted_clone_of_a_template_leads_no_stranger_in(sandbox, project_of):
    bakery, trial = (sandbox.repo(name, url("starter/kit")) for name in ("bakery", "trial"))
    assert project_of(bakery) == project_of(trial)
    shutil.rmtree(trial)
    sandbox.git(bakery, "remote", "set-url", "origin", url("me/bakery"))
    assert project_of(sandbox.repo("clinic", url("starter/kit"))) != project_of(bakery)


@pytest.mark.parametrize("name", ["kit", "clinic"])
def test_a_template_is_cloned_again_before_the_renamed_clone_is_seen(sandbox, project_of, name):
    before = project_of(kit := sandbox.repo("kit", url("starter/kit")))
    bakery = rename(kit, sandbox.root / "bakery")
    sandbox.git(bakery, "remote", "set-url", "origin", url("me/bakery"))
    assert project_of(sandbox.repo(name, url("starter/kit"))) != before
    assert project_of(bakery) == before


def test_a_history_begun_anew_keeps_the_project_and_lets_the_template_go(sandbox, project_of):
    before = project_of(bakery := sandbox.repo("bakery", url("starter/kit")))
    shutil.rmtree(bakery / ".git")
    sandbox.git(bakery, "init", "-q")
    assert project_of(sandbox.repo("clinic", url("starter/kit"))) != before
    assert project_of(bakery) == before


def test_two_clones_stay_together_through_a_transfer_and_a_rename(sandbox, project_of):
    one, two = (sandbox.repo(name, url("acme/shop")) for name in ("one", "two"))
    projects = {project_of(one), project_of(two)}
    for repo, name in ((two, "newco/shop"), (one, "newco/store"), (two, "newco/store")):
        sandbox.git(repo, "remote", "set-url", "origin", url(name))
        projects |= {project_of(one), project_of(two)}
    assert len(projects) == 1


@pytest.mark.parametrize("is_fork_first", [False, True])
def test_a_fork_shares_its_upstreams_project(sandbox, project_of, is_fork_first):
    fork = from_upstream(sandbox, "fork", "me/shop", "acme/shop")
    repos = [sandbox.repo("shop", url("acme/shop")), fork]
    assert len(set(map(project_of, reversed(repos) if is_fork_first else repos))) == 1


@pytest.mark.parametrize("remote", [None, url("me/new")])
@pytest.mark.parametrize("is_folder_kept", [False, True])
def test_a_new_repository_at_a_used_path_is_a_stranger(sandbox, project_of, remote, is_folder_kept):
    repo = sandbox.repo()
    old = project_of(repo)
    # On most disks, the new folder gets the inode of the old.
    shutil.rmtree(repo / ".git" if is_folder_kept else repo)
    (repo / "calc.py").unlink(missing_ok=True)
    sandbox.git(sandbox.root, "init", "-q", repo)
    if remote:
        sandbox.git(repo, "remote", "add", "origin", remote)
    assert project_of(repo) != old
    assert relatives_of(sandbox, repo) == [old]


def test_a_new_plain_folder_at_a_used_path_is_a_stranger(sandbox, project_of):
    (folder := sandbox.root / "notes").mkdir()
    old = project_of(folder)
    folder.rmdir()
    folder.mkdir()
    assert project_of(folder) != old


@pytest.mark.parametrize("path", ["shop", "elsewhere"])
def test_a_checkout_that_is_deleted_and_cloned_again_keeps_its_project(sandbox, project_of, path):
    source = sandbox.repo("source")
    old = project_of(repo := sandbox.repo(remote=url("acme/shop")))
    shutil.rmtree(repo)
    sandbox.git(sandbox.root, "clone", "-q", "--depth=1", source.as_uri(), path)
    sandbox.git(path, "remote", "set-url", "origin", "https://example.invalid/Acme/shop")
    assert project_of(sandbox.root / path) == old


@pytest.mark.parametrize("move", [rename, move_to_another_disk])
def test_a_folder_keeps_its_project_whatever_becomes_of_it(sandbox, project_of, move):
    (folder := sandbox.root / "draft").mkdir()
    (folder / "idea.md").write_text("An idea")
    first = project_of(folder)
    steps = [
        ("init", "-q"),
        ("commit", "-q", "--allow-empty", "-m", "Start"),
        ("remote", "add", "origin", url("me/draft")),
        ("commit", "-q", "--allow-empty", "--amend", "-m", "Another history"),
        ("remote", "set-url", "origin", url("acme/final")),
        ("remote", "rename", "origin", "upstream"),
        ("remote", "add", "origin", url("me/mine")),
    ]
    for number, step in enumerate(steps):
        folder = move(folder, sandbox.root / f"place-{number}")
        assert project_of(folder) == first, step
        sandbox.git(folder, *step)
        assert project_of(folder) == first, step


def test_a_copy_of_a_deleted_checkout_is_known_by_its_commits(sandbox, project_of, repo):
    sandbox.env["GIT_COMMITTER_DATE"] = f"{int(time.time()) + 60} +0000"
    sandbox.git(repo, "commit", "-q", "--allow-empty", "-m", "Later")
    old = project_of(repo)
    copy = copy_with_new_times(repo, sandbox.root / "copy")
    shutil.rmtree(repo)
    assert project_of(copy) == old


def test_a_disk_that_keeps_no_time_of_birth(sandbox, project_of, monkeypatch):
    monkeypatch.setattr("ai_memory.projects.sighting.birth_ns", lambda path: None)
    monkeypatch.setattr("ai_memory.projects.sighting.folder_id", lambda path: "")
    (plain := sandbox.root / "plain").mkdir()
    assert project_of(plain) == project_of(plain)
    old = project_of(repo := sandbox.repo())
    assert project_of(rename(repo, sandbox.root / "final")) == old
    shutil.rmtree(sandbox.root / "final")
    assert project_of(sandbox.repo("final")) != old


def test_a_submodule_is_part_of_its_parent_and_a_clone_inside_is_not(sandbox, project_of):
    library = sandbox.repo("library", url("acme/library"))
    parents = [sandbox.repo(name) for name in ("bakery", "clinic")]
    for parent in parents:
        allowed = ("-c", "protocol.file.allow=always")
        sandbox.git(parent, *allowed, "submodule", "add", "-q", library, "vendor/my lib")
        sandbox.git(parent / "vendor/my lib", "remote", "set-url", "origin", url("acme/library"))
    names = [project_of(parent / "vendor/my lib").name for parent in parents]
    assert names == ["bakery", "clinic"]
    assert project_of(library).name == "acme-library"
    assert project_of(sandbox.repo("bakery/scratch")).name == "scratch"


def test_a_subfolder_outside_git_is_part_of_its_parent(sandbox, project_of):
    (sub := sandbox.home / "plain/sub/deep").mkdir(parents=True)
    parent = project_of(sandbox.home / "plain")
    assert project_of(sub) == parent
    moved = rename(sandbox.home / "plain", sandbox.home / "final")
    assert project_of(moved / "sub") == parent
    sandbox.git(moved / "sub", "init", "-q")
    assert project_of(moved / "sub") != parent


@pytest.mark.parametrize(
    ("parent", "files"),
    [
        (".", ["notes.txt"]),
        ("code", ["notes.txt"]),
        ("kunden", []),
        ("stuff", ["notes.txt", "c/.git/HEAD"]),
        ("stuff", ["notes.txt", "a/package.json", "b/pyproject.toml"]),
    ],
)
def test_a_folder_of_projects_is_not_one_project(sandbox, project_of, parent, files):
    folders = [sandbox.home / parent / name for name in (".", "a", "b")]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    for file in (folders[0] / name for name in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert len(set(map(project_of, folders))) == 3


@pytest.mark.parametrize(
    "spellings",
    [
        ("ssh://git@ssh.github.com:443/acme/shop.git", "https://www.github.com/Acme/Shop.GIT"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop"),
        ("ssh://git@bitbucket.invalid:7999/web/shop", "https://bitbucket.invalid/scm/web/shop.git"),
    ],
)
def test_hosts_that_spell_ssh_and_https_differently(spellings):
    assert identity_of(spellings[0]) == identity_of(spellings[1])


def test_nothing_is_written_into_a_checkout(sandbox, project_of, repo):
    def state():
        return {path: path.stat().st_mtime_ns for path in repo.rglob("*")}

    before = state()
    project_of(repo)
    rename(rename(repo, sandbox.root / "final"), repo)
    project_of(repo)
    assert state() == before


def test_a_checkout_whose_marker_is_removed_has_its_own_project_again(sandbox, project_of, repo):
    own = project_of(repo)
    (repo / ".ai-memory.toml").write_text('project = "other"')
    assert project_of(repo).name == "other"
    (repo / ".ai-memory.toml").unlink()
    assert project_of(repo) == own
    assert Projects(sandbox.folder).checkouts() == {str(repo): own}


@pytest.mark.parametrize("seed", range(4))
def test_after_any_steps_each_repository_has_its_project_and_no_other(sandbox, project_of, seed):
    choose = random.Random(seed).choice
    paths = [sandbox.root / name for name in "abcd"]
    present, ever = {}, set()
    for number in range(60):
        path, other = choose(paths), choose(paths)
        step = choose(["delete", "remote", "look", rename, move_to_another_disk])
        if path not in present:
            sandbox.git(sandbox.root, "init", "-q", path)
            present[path] = project_of(path)
            assert present[path] not in ever
            ever.add(present[path])
        elif step == "delete":
            shutil.rmtree(path)
            del present[path]
        elif step == "remote":
            sandbox.git(path, "config", "remote.origin.url", url(f"me/name-{number}"))
            sandbox.git(path, "config", "remote.upstream.url", url("starter/kit"))
        elif step == "look":
            assert project_of(path) == present[path]
        elif other not in present:
            present[step(path, other)] = present.pop(path)
    assert {path: project_of(path) for path in present} == present
