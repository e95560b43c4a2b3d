"""A team server applies the rule to what its members' machines say of their checkouts."""

from ai_memory.projects.project import Project
from ai_memory.projects.registry import Projects
from ai_memory.team_client.protocol import RemoteCheckout
from tests.support.agents import HookPlayer
from tests.support.checkouts import rename, url
from tests.support.sandbox import Sandbox


class Machine:
    """A member's machine, which asks the server's `Projects` directly."""

    def __init__(self, server, name):
        (server.root / name).mkdir()
        self.box, self._server, self._name = Sandbox(server.root / name), server, name

    def clone(self, folder, origin=None, upstream=None):
        repo = self.box.repo(folder, origin and url(origin))
        if upstream:
            self.box.git(repo, "remote", "add", "upstream", url(upstream))
        return repo

    def project_of(self, repo):
        projects = Projects(self.box.folder)
        told = RemoteCheckout.of(projects, self._name, projects.resolve(str(repo), remember=True))
        return Projects(self._server.folder).of_origin(
            told.project, told.origin, told.report(self._name), remember=True
        )


def test_clones_and_forks_share_a_project_and_strangers_do_not(sandbox):
    one, two = Machine(sandbox, "one"), Machine(sandbox, "two")
    shop = one.project_of(one.clone("shop", "one/shop", "acme/shop"))
    assert two.project_of(two.clone("shop", "two/shop", "acme/shop")) == shop
    assert two.project_of(two.clone("main", "acme/shop")) == shop
    strangers = [
        one.project_of(one.clone("bakery", "one/bakery", "starter/kit")),
        two.project_of(two.clone("clinic", "two/clinic", "starter/kit")),
        one.project_of(one.clone("notes")),
        two.project_of(two.clone("notes")),
    ]
    assert len({shop, *strangers}) == 5


def test_a_changed_remote_leads_a_teammates_new_clone_to_the_same_project(sandbox):
    one, two = Machine(sandbox, "one"), Machine(sandbox, "two")
    shop = one.project_of(repo := one.clone("shop", "acme/shop"))
    one.box.git(repo, "remote", "set-url", "origin", url("newco/store"))
    assert one.project_of(repo) == shop
    assert two.project_of(two.clone("store", "newco/store")) == shop


def test_a_machine_of_format_1_shares_the_project(sandbox):
    one = Machine(sandbox, "one")
    shop = one.project_of(one.clone("shop", "acme/shop"))
    named, key = Project("default", "other"), "remote:example.invalid/acme/shop"
    assert Projects(sandbox.folder).of_origin(named, key, remember=True) == shop


def test_a_handoff_follows_a_members_move_and_the_owners_rename(team):
    team.serve()
    member = team.join("member")
    member.git(member.checkout, "remote", "remove", "origin")
    HookPlayer(member, member.checkout).work("Mend the zanzibar adder").end()
    assert member.json("handoffs", cwd=member.checkout)["handoffs"]
    team.server.cli("project", "rename", "shop", "store")
    final = rename(member.checkout, member.root / "final")
    assert "zanzibar" in HookPlayer(member, final, "codex").start()
    assert member.json("search", "zanzibar", cwd=final)["hits"][0]["project"] == "default~store"
