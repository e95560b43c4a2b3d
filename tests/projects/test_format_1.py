"""Checkouts keep the projects that format 1 gave them, by `upstream`, `origin` or their path."""

import json

from ai_memory.projects.registry import Projects
from ai_memory.team_client.protocol import RemoteCheckout
from tests.support.checkouts import rename, url
from tests.support.sandbox import Sandbox

KIT = "remote:example.invalid/starter/kit"


def write_format_1(sandbox, *entries):
    sandbox.folder.prepare()
    stored = []
    for name, origins, by_marker, checkouts in entries:
        (sandbox.folder.wiki / "default" / name).mkdir(parents=True)
        project = {"workspace": "default", "name": name}
        members = {"origins": origins, "by_marker": by_marker, "checkouts": [*map(str, checkouts)]}
        stored.append({"project": project, **members})
    (sandbox.folder.root / "projects.json").write_text(json.dumps(stored))


def from_kit(sandbox, name):
    repo = sandbox.repo(name, url(f"me/{name}"))
    sandbox.git(repo, "remote", "add", "upstream", url("starter/kit"))
    return repo


def test_a_project_keyed_by_upstream_is_kept_and_takes_in_no_more_strangers(sandbox, project_of):
    bakery, clinic = from_kit(sandbox, "bakery"), from_kit(sandbox, "clinic")
    write_format_1(sandbox, ("starter-kit", [KIT], [], [bakery, clinic]))
    others = [sandbox.repo("again", url("me/bakery")), from_kit(sandbox, "garage")]
    others.append(sandbox.repo("kit", url("starter/kit")))
    names = [project_of(repo).name for repo in (*others, bakery, clinic)]
    assert names == ["starter-kit", "me-garage", "starter-kit-2", "starter-kit", "starter-kit"]


def test_a_project_keyed_by_upstream_outlasts_its_checkout(sandbox, project_of):
    write_format_1(sandbox, ("starter-kit", [KIT], [], [sandbox.root / "bakery"]))
    Projects(sandbox.folder)
    assert project_of(from_kit(sandbox, "bakery")).name == "starter-kit"
    assert project_of(from_kit(sandbox, "clinic")).name == "me-clinic"


def test_paths_and_confirmed_markers_are_kept_and_follow_a_move(sandbox, project_of):
    shop, clone = sandbox.repo("shop"), sandbox.repo("clone")
    (clone / ".ai-memory.toml").write_text('project = "shop-2"')
    write_format_1(sandbox, ("shop-2", [f"path:{shop}"], [f"path:{clone}"], [shop, clone]))
    Projects(sandbox.folder)
    moved = [rename(repo, repo.with_suffix(".moved")) for repo in (shop, clone)]
    assert [project_of(repo).name for repo in moved] == ["shop-2", "shop-2"]


def test_a_remote_that_changed_before_the_upgrade(sandbox, project_of):
    repo = sandbox.repo(remote=url("me/store"))
    write_format_1(sandbox, ("starter-kit", [KIT], [], [repo]))
    assert project_of(repo).name == "starter-kit"


def test_a_project_that_was_orphaned_is_offered_for_a_merge(sandbox, project_of):
    repo = sandbox.repo(remote=url("me/store"))
    later = ("me-store", ["remote:example.invalid/me/store"], [], [repo])
    write_format_1(sandbox, ("starter-kit", [KIT], [], [repo]), later)
    assert project_of(repo).name == "me-store"
    assert [each.name for each in Projects(sandbox.folder).relatives(str(repo))] == ["starter-kit"]


def test_a_submodule_and_a_subfolder_keep_their_own_projects(sandbox, project_of, repo):
    library = sandbox.repo("library")
    sandbox.git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    (sub := sandbox.root / "plain/sub").mkdir(parents=True)
    folders = [repo, repo / "lib", sub.parent, sub]
    write_format_1(sandbox, *((each.name, [f"path:{each}"], [], [each]) for each in folders))
    assert [project_of(each).name for each in folders] == ["shop", "lib", "plain", "sub"]


def test_a_team_server_keeps_a_project_keyed_by_upstream(sandbox):
    (sandbox.root / "member").mkdir()
    member = Sandbox(sandbox.root / "member")
    bakery, clinic = from_kit(member, "bakery"), from_kit(member, "clinic")
    write_format_1(member, ("starter-kit", [KIT], [], [bakery]))
    write_format_1(sandbox, ("theirs", [KIT], [], []))
    names, projects = [], Projects(member.folder)
    for repo in (bakery, clinic):
        told = RemoteCheckout.of(projects, "machine", projects.resolve(str(repo), remember=True))
        report = told.report("member")
        names.append(Projects(sandbox.folder).of_origin(told.project, told.origin, report).name)
    assert names == ["theirs", "me-clinic"]
