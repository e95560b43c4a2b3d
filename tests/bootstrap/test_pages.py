import time

import pytest

from ai_memory.bootstrap.manifests import READERS
from ai_memory.bootstrap.markup import as_markdown
from ai_memory.projects.project import Project
from ai_memory.wiki.links import Resolver
from ai_memory_hooks.capture.choices import CaptureChoices
from tests.support.agents import MADE_UP_TOKEN, Player
from tests.support.homes import put, snapshot
from tests.support.transcripts import put_recording

SHOP = Project("default", "shop")
WORDS = "Totals are kept in cents, because floats lose money on every tenth order or so."
FILES = {
    "README.md": "\ufeff# Shop\r\n\r\n[![CI](b.svg)](https://ci.invalid)\r\n\r\nSells socks. See "
    "[money](docs/money.md#cents) and [the code](calc.py).\r\n",
    "docs/money.md": f"# Money\n\n{WORDS} The key is {MADE_UP_TOKEN}.\n",
    "docs/adr/0001-use-cents.md": f"# Use cents\n\n## Status\n\nAccepted\n\n{WORDS}\n",
    "CLAUDE.md": "Never run migrations by hand.\n",
    "package.json": '{"scripts": {"test": "vitest"}, "devDependencies": {"typescript": "5"}}',
    "pnpm-lock.yaml": "",
}


@pytest.fixture
def shop(sandbox, repo):
    for path, text in FILES.items():
        put(repo / path, text)
    sandbox.git(repo, "add", ".")
    sandbox.git(repo, "commit", "-qm", "Describe the shop")
    return repo


def changed(report):
    return {p["path"]: p["outcome"] for p in report["pages"] if p["outcome"] != "unchanged"}


def test_a_repository_becomes_linked_pages_and_is_not_touched(sandbox, engine, bootstrap, shop):
    before = snapshot(shop)
    assert bootstrap(shop)["warnings"] == []
    overview = engine.wiki.read(SHOP, "notes/overview.md")
    assert "Sells socks. See [money](../docs/money.md#cents) and the code." in overview.body
    assert "TypeScript, with pnpm" in overview.body and "`pnpm run test`" in overview.body
    assert "b.svg" not in overview.body
    linked = {path for _, path in Resolver(engine.wiki).linked(overview)}
    assert linked == set(engine.wiki.paths(SHOP)) - {overview.path}
    decision = engine.wiki.read(SHOP, "decisions/0001-use-cents.md")
    assert (decision.title, decision.get("status")) == ("Use cents", "accepted")
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()
    assert snapshot(shop) == before


def test_rules_are_told_only_to_agents_that_do_not_read_them(engine, bootstrap, shop):
    bootstrap(shop)
    assert "Never run migrations" in Player(engine, shop, "codex").start()
    assert "Never run migrations" not in Player(engine, shop, "claude-code").start()


def test_a_revert_keeps_its_reason_and_what_was_tried(sandbox, engine, bootstrap, shop):
    put(shop / "src/cache/store.py", "cache = {}\n")
    sandbox.git(shop, "add", ".")
    sandbox.git(shop, "commit", "-qm", "Cache prices\n\nLookups were slow.")
    tried = sandbox.git(shop, "rev-parse", "HEAD").strip()
    sandbox.git(shop, "revert", "-n", "HEAD")
    reason = f"This reverts commit {tried}.\n\nPrices went stale <b>.\n\nSigned-off-by: T <t@x>"
    sandbox.git(shop, "commit", "-qm", f'Revert "Cache prices"\n\n{reason}')
    bootstrap(shop)
    [page] = engine.wiki.recent([SHOP], 5, under="gotchas/")
    assert page.title == "Reverted: Cache prices"
    assert "## Why\n\n> Prices went stale &lt;b>.\n\n## What was tried" in page.body
    assert "Lookups were slow." in page.body
    assert "`src/cache/`: 2 commits" in engine.wiki.read(SHOP, "notes/git-history.md").body
    later = bootstrap(shop, since=time.time() + 60, dry_run=True, force=True)
    assert not any(path.startswith(("gotchas/", "notes/git")) for path in changed(later))


def test_later_runs_respect_edits_and_deletions(engine, bootstrap, shop):
    assert set(changed(bootstrap(shop, dry_run=True)).values()) == {"new"}
    assert (engine.wiki.count(), engine.projects.checkouts()) == (0, {})
    bootstrap(shop)
    assert changed(bootstrap(shop)) == {}
    engine.wiki.write(SHOP, "docs/money.md", "Mine now.", author="user")
    engine.wiki.delete(SHOP, "decisions/0001-use-cents.md", author="user")
    for path in ("docs/money.md", "docs/adr/0001-use-cents.md", "CLAUDE.md"):
        put(shop / path, FILES[path] + "More.\n")
    assert changed(bootstrap(shop)) == {"docs/money.md": "kept", "_rules/claude.md": "updated"}
    assert engine.wiki.read(SHOP, "docs/money.md").body == "Mine now.\n"


def test_ignored_files_and_links_out_of_the_checkout_stay_out(sandbox, bootstrap, shop):
    put(shop / ".ai-memory.toml", '[capture]\nignore_paths = ["docs/merger/**", "payroll/**"]\n')
    put(shop / "docs/merger/plan.md", WORDS)
    put(shop / "payroll/2026.csv", "1")
    sandbox.git(shop, "add", "docs", "payroll")
    sandbox.git(shop, "commit", "-qm", "Buy the rival")
    (shop / "docs/outside.md").symlink_to(put(sandbox.home / "diary.md", f"Dear diary. {WORDS}"))
    assert "docs/money.md" in changed(bootstrap(shop))
    stored = sandbox.stored_bytes()
    assert not [
        word for word in (b"merger/plan", b"`payroll", b"rival", b"diary") if word in stored
    ]


def test_a_repository_that_is_turned_off_is_refused(sandbox, api, shop):
    CaptureChoices(str(sandbox.folder.root)).set_folder(str(shop), capture=False)
    answer = api.post("/api/bootstrap/pages", json={"cwd": str(shop)})
    assert (answer.status_code, "You turned capture off" in answer.text) == (403, True)


def test_no_file_is_read_for_a_caller_from_elsewhere(sandbox, api):
    proxied = {"X-Forwarded-For": "192.0.2.1"}
    token = {"Authorization": f"Bearer {sandbox.cli('token').stdout.strip()}"}
    for route in ("/api/bootstrap/pages", "/api/bootstrap/sessions", "/api/import"):
        assert api.post(route, json={}, headers=proxied | token).status_code == 403


def test_an_agents_own_notes_become_pages(sandbox, engine, bootstrap, repo):
    notes = put_recording(sandbox.home, "claude", repo).parent / "memory"
    put(notes / "db_port.md", "---\nname: Test database\n---\nIt listens on 5433.\n")
    bootstrap(repo)
    page = engine.wiki.read(SHOP, "notes/claude-code/db-port.md")
    assert (page.title, "5433" in page.body) == ("Test database", True)


def test_a_broken_manifest_is_named_in_a_folder_without_git(sandbox, bootstrap):
    put(sandbox.root / "plain/package.json", "[1")
    put(sandbox.root / "plain/go.mod", "module x\n\ngo 1.22\n")
    report = bootstrap(sandbox.root / "plain")
    assert report["warnings"] == ["package.json was left out: it is not a valid manifest."]
    assert "procedures/build-and-test.md" in changed(report)


@pytest.mark.parametrize(
    ("name", "text", "beside", "test"),
    [
        ("pyproject.toml", "[tool.pytest.ini_options]", {"uv.lock"}, "uv run pytest"),
        ("pyproject.toml", "[tool.poetry.group]\npytest = '8'", set(), "poetry run pytest"),
        ("requirements.txt", "# tools\npytest>=8\n", set(), "pytest"),
        ("package.json", '{"scripts": {"test": "x"}}', {"yarn.lock"}, "yarn run test"),
        ("Cargo.toml", "[workspace]", set(), "cargo test --workspace"),
        ("Gemfile", "gem 'rspec'", set(), "bundle exec rspec"),
        ("pom.xml", "<project/>", {"mvnw"}, "./mvnw test"),
        ("Makefile", "lint := x\ntest: build\n\tpytest", set(), "make test"),
    ],
)
def test_the_test_command_is_read_from_the_manifest(name, text, beside, test):
    assert READERS[name](text, beside).commands["test"] == test


def test_restructured_text_reads_as_markdown():
    source = (
        "=====\nTitle\n=====\n\n.. image:: logo.png\n   :alt: x\n\nUse\n---\n\n"
        "Call :func:`~run` with ``-q``, as `pip`_ does::\n\n    run -q\n\n.. _pip: https://pip.invalid\n"
    )
    assert as_markdown("a.rst", source) == (
        "# Title\n\n## Use\n\nCall `run` with `-q`, as [pip](https://pip.invalid) does:\n\n"
        "```\nrun -q\n```"
    )
