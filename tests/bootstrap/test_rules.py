"""A repository's rules are told as they are now, once, and only to agents that lack them."""

import pytest

from ai_memory.projects.project import Project
from ai_memory.wiki.editing import TextEdit
from tests.support.agents import Player
from tests.support.homes import put

SHOP = Project("default", "shop")
RULES = "# Rules\n\nDeploy on Fridays.\n\nSee [money](docs/money.md) and [the code](calc.py).\n"
NEW_RULES = RULES.replace("on Fridays", "on Mondays only")


@pytest.fixture
def shop(repo):
    put(repo / "AGENTS.md", RULES)
    put(repo / "docs/money.md", "# Money\n\nCents only.")
    return repo


@pytest.fixture
def told(engine, shop):
    return lambda agent="claude-code", folder=shop: Player(engine, folder, agent).start()


def test_a_changed_rule_is_told_as_it_is_now(engine, api, bootstrap, shop, told):
    bootstrap(shop)
    before = engine.wiki.read(SHOP, "_rules/agents.md")
    assert "on Fridays" in told()
    assert engine.wiki.read(SHOP, "_rules/agents.md") == before
    put(shop / "AGENTS.md", NEW_RULES)
    for text in (api.get("/brief", params={"cwd": str(shop)}).text, told()):
        assert "on Mondays only" in text and "Fridays" not in text
    assert "on Mondays only" in engine.wiki.read(SHOP, "_rules/agents.md").body
    assert {page["outcome"] for page in bootstrap(shop)["pages"]} == {"unchanged"}


def test_the_rules_of_a_deleted_file_are_not_told(bootstrap, shop, told):
    bootstrap(shop)
    (shop / "AGENTS.md").unlink()
    assert told() == ""
    put(shop / "AGENTS.md", RULES)
    assert "on Fridays" in told()


def test_a_worktree_is_told_its_own_branchs_rules(sandbox, engine, bootstrap, shop, told):
    bootstrap(shop)
    sandbox.git(shop, "worktree", "add", "-q", sandbox.root / "feat")
    put(sandbox.root / "feat/AGENTS.md", NEW_RULES)
    assert "on Mondays only" in told(folder=sandbox.root / "feat")
    assert "on Fridays" in engine.wiki.read(SHOP, "_rules/agents.md").body


def test_an_edited_page_keeps_its_edits_but_not_a_withdrawn_rule(engine, bootstrap, shop, told):
    put(shop / "AGENTS.md", f"{RULES}\nUse tabs.\n")
    bootstrap(shop)
    edit = TextEdit("replace_text", "Ask before migrating.", old="Use tabs.")
    page = engine.wiki.patch(SHOP, "_rules/agents.md", [edit], author="user")
    put(shop / "AGENTS.md", f"{NEW_RULES}\nUse tabs.\n")
    text = told()
    assert "on Mondays only" in text and "Ask before migrating." in text
    assert "Fridays" not in text and "tabs" not in text
    assert engine.wiki.read(SHOP, page.path).content == page.content


def by_link(shop):
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")


def by_link_the_other_way(shop):
    (shop / "AGENTS.md").rename(shop / "CLAUDE.md")
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")


def by_import(shop):
    put(shop / "CLAUDE.md", "@AGENTS.md\n")


def by_an_import_in_an_import(shop):
    put(shop / ".claude/CLAUDE.md", "Be brief, and follow @../docs/all.md.\n")
    put(shop / "docs/all.md", "@../.claude/CLAUDE.md\n@../AGENTS.md\n")


def by_copy(shop):
    put(shop / "CLAUDE.md", RULES)


@pytest.mark.parametrize("is_shared_first", [True, False])
@pytest.mark.parametrize(
    "share", [by_link, by_link_the_other_way, by_import, by_an_import_in_an_import, by_copy]
)
def test_rules_that_an_agent_reads_are_not_told_again(
    bootstrap, shop, told, share, is_shared_first
):
    for step in (share, bootstrap) if is_shared_first else (bootstrap, share):
        step(shop)
    counts = [told(agent).count("on Fridays") for agent in ("claude-code", "codex", "gemini-cli")]
    assert counts == [0, 0, 1]


def test_an_import_in_code_is_none(bootstrap, shop, told):
    put(shop / "CLAUDE.md", "Other agents read `see @AGENTS.md`.\n")
    bootstrap(shop)
    assert "on Fridays" in told()


@pytest.mark.parametrize(
    ("source", "text", "path"),
    [
        ("docs/adr/0003-ids.md", "# Ids\n\nWe use ULIDs, never UUIDs.", "decisions/0003-ids.md"),
        ("docs/adr/0004-ids.md", "# Use ULIDs", "decisions/0004-ids.md"),
        ("adr/0005-mail-templates.md", "Use Jinja.", "decisions/0005-mail-templates.md"),
        ("adr/history-table.md", "Keep one.", "decisions/history-table.md"),
        ("docs/ports.md", "# Ports\n\nTests use 5433.", "docs/ports.md"),
        ("GEMINI.md", "金额一律用分。", "_rules/gemini.md"),
    ],
)
def test_a_short_document_is_kept(engine, bootstrap, repo, source, text, path):
    for name, content in {source: text, "adr/template.md": "Fill in.", "docs/x.md": "# X"}.items():
        put(repo / name, content)
    bootstrap(repo, exclude=("git",))
    assert set(engine.wiki.paths(SHOP)) == {path, "notes/overview.md"}
