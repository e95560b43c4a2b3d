import pytest

from ai_memory.projects.git_remote import identity_of
from ai_memory.projects.registry import Projects


@pytest.fixture
def project_of(sandbox):
    def resolve(path, **options):
        # A new resolver each time, so that only what was saved counts.
        return Projects(sandbox.folder).resolve(str(path), remember=True, **options)

    return resolve


def test_strangers_stay_apart_and_worktrees_and_subfolders_together(sandbox, project_of):
    ours, stranger = sandbox.repo("a/shop"), sandbox.repo("b/Shop")
    (ours / "web").mkdir()
    sandbox.git(ours, "worktree", "add", "-q", sandbox.root / "feature")
    folders = (ours, stranger, ours / "web", sandbox.root / "feature", stranger)
    names = [project_of(folder).project.name for folder in folders]
    assert names == ["shop", "Shop-2", "shop", "shop", "Shop-2"]


def test_clones_of_one_remote_share_a_project(sandbox, project_of):
    one = sandbox.repo("one", remote="git@example.invalid:Acme/API.git")
    two = sandbox.repo("two", remote="https://me:secret@example.invalid/acme/api")
    other_host = sandbox.repo("three", remote="https://other.invalid/acme/api")
    names = [project_of(path).project.name for path in (one, two, other_host)]
    assert names == ["acme-api", "acme-api", "acme-api-2"]
    assert b"secret" not in sandbox.stored_bytes()


def test_a_checkout_that_gains_a_remote_keeps_its_project(sandbox, project_of):
    repo = sandbox.repo()
    before = project_of(repo).project
    sandbox.git(repo, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    assert project_of(repo).project == before
    assert project_of(sandbox.repo("clone", "git@example.invalid:acme/shop.git")).project == before


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("ssh://git@Host.invalid:2222/a/b.git/", "host.invalid/a/b"),
        ("https://u:p@ss@host.invalid/a/b?token=x", "host.invalid/a/b"),
        ("host.invalid:a/b", "host.invalid/a/b"),
        ("/srv/git/b.git", None),
        ("file:///srv/git/b.git", None),
        (r"C:\git\b", None),
    ],
)
def test_identity_of_a_remote(url, identity):
    assert identity_of(url) == identity


@pytest.mark.parametrize(
    "marker", ['project = "ACME-shop"', 'identity = "example.invalid/acme/shop"']
)
def test_a_marker_reads_another_checkouts_project_only_once_confirmed(sandbox, project_of, marker):
    ours = project_of(sandbox.repo(remote="git@example.invalid:acme/shop.git")).project
    clone = sandbox.repo("clone")
    (clone / ".ai-memory.toml").write_text(marker)
    place = project_of(clone)
    assert (place.project.name, place.unconfirmed) == ("clone", ours)
    project_of(clone, confirm=True)
    assert (project_of(clone).project, project_of(clone).unconfirmed) == (ours, None)


def test_a_marker_above_checkouts_is_the_users_word(sandbox, project_of):
    repos = [sandbox.repo(f"home/work/{name}") for name in ("api", "web")]
    (sandbox.home / "work" / ".ai-memory.toml").write_text('workspace = "acme"\nproject = "shop"')
    (repos[0] / ".ai-memory.toml").write_text("[capture]\nignore_paths = []")
    assert {str(project_of(repo).project) for repo in repos} == {"acme/shop"}


@pytest.mark.parametrize(("name", "expected"), [("../../out", "out"), ("_global", "shop")])
def test_a_marker_cannot_leave_the_wiki_or_take_a_reserved_name(
    sandbox, project_of, name, expected
):
    repo = sandbox.repo()
    (repo / ".ai-memory.toml").write_text(f'project = "{name}"')
    assert project_of(repo).project.name == expected
