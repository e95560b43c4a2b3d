import pytest

from ai_memory.projects.project import GLOBAL, Project
from ai_memory.wiki.links import Resolver
from ai_memory_hooks.capture.choices import CaptureChoices, set_mode
from tests.support.agents import MADE_UP_TOKEN
from tests.support.homes import put, snapshot

WORKSPACE, API, WEB, SHARED = (f"0190a000-0000-7000-8000-00000000000{n}" for n in range(4))
SESSION = "0190b111-2222-7333-8444-555566667777"
DECISION = f"""---\r
type: Decision\r
# a comment\r
odd_key: {{kept: 3.10}}\r
relations:\r
  fixes: ["web:gotchas/cors.md", sessions/{SESSION}.md]\r
---\r
See [[web:gotchas/cors#Cause|CORS]], [[_global:style]], [it](../sessions/{SESSION}.md#end),\r
[[default/web:gotchas/cors]] and [[nowhere]]. Not `[[web:gotchas/cors]]`.\r
"""


@pytest.fixture
def repo(sandbox):
    return sandbox.repo(remote="git@github.com:acme/api.git")


@pytest.fixture
def rust(sandbox, repo):
    root = sandbox.root / "rust"
    files = {
        "_meta.md": "---\ntype: Scope Manifest\nworkspace: default\n---\n",
        f"{API}/_meta.md": f"---\nproject: api\nrepo_path: {repo}\n---\n",
        f"{API}/decisions/cents.md": DECISION,
        f"{API}/sessions/{SESSION}.md": "---\ngenerated:\n  at: 2026-03-01T10:00Z\n---\n# Fix tax",
        f"{API}/index.md": "generated",
        f"{API}/log-2026-03.md": "## [t] event | title",
        f"{WEB}/_meta.md": "---\nproject: web\nrepo_path: /gone\n---\n",
        f"{WEB}/gotchas/cors.md": f"# CORS\n\nUse {MADE_UP_TOKEN}\n",
        f"{SHARED}/_meta.md": "---\nproject: _global\n---\n",
        f"{SHARED}/style.md": "Tabs.",
    }
    for path, text in files.items():
        put(root / "wiki" / WORKSPACE / path, text)
    put(root / "db/memory.sqlite", "")
    return root


@pytest.fixture
def bring(api, repo):
    def post(folder, **options):
        return api.post("/api/import", json={"folder": str(folder), "cwd": str(repo), **options})

    return post


def outcomes(answer):
    return {f"{p['project']}/{p['path']}": p["outcome"] for p in answer.json()["pages"]}


def reasons(answer):
    return {each["path"].split("/")[-1]: each["reason"] for each in answer.json()["left_out"]}


def test_a_rust_wiki_gets_names_and_working_links(sandbox, engine, bring, rust):
    before = snapshot(rust)
    answer = bring(rust)
    ours, session = Project("default", "acme-api"), "sessions/2026-03-01-fix-tax-667777.md"
    assert set(outcomes(answer)) == {
        "acme-api/decisions/cents.md",
        f"acme-api/{session}",
        "web/gotchas/cors.md",
        "_global/style.md",
    }
    page = engine.wiki.read(ours, "decisions/cents.md")
    assert page.content.decode() == (
        DECISION.replace('"web:gotchas/cors.md"', '"default/web/gotchas/cors"')
        .replace(f" sessions/{SESSION}.md]", f" default/acme-api/{session[:-3]}]")
        .replace(f"sessions/{SESSION}.md", session)
        .replace("[[web:gotchas/cors#", "[[default/web/gotchas/cors#")
        .replace("[[default/web:", "[[default/web/")
        .replace("[[_global:", "[[default/_global/")
    )
    assert set(Resolver(engine.wiki).linked(page)) == {
        (Project("default", "web"), "gotchas/cors.md"),
        (GLOBAL, "style.md"),
        (ours, session),
    }
    assert set(reasons(answer)) == {"memory.sqlite", "index.md", "log-2026-03.md"}
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()
    assert set(outcomes(bring(rust)).values()) == {"unchanged"}
    assert snapshot(rust) == before


def test_any_folder_of_markdown_and_what_it_cannot_bring(sandbox, engine, bring):
    notes = sandbox.root / "vault"
    put(notes / "Start.md", "\ufeffSee [[Why? cents]], [that](deep/Why%3F%20cents.md), [[other]].")
    put(notes / "deep/Why? cents.md", "---\ntitle: open fence\nBecause.")
    put(notes / "deep/other.markdown", "Other.")
    put(notes / "logo.png", "")
    put(notes / "huge.md", "x" * 2**20 + "x")
    put(notes / ".obsidian/app.json", "{}")
    (notes / "latin.md").write_bytes("größe".encode("latin-1"))
    (notes / "link.md").symlink_to(put(sandbox.home / "diary.md", "Dear diary"))
    assert len(outcomes(bring(notes, dry_run=True))) == 3
    assert engine.wiki.count() == 0

    answer = bring(notes, project="notes", under="old")
    assert set(reasons(answer)) == {"logo.png", "huge.md", ".obsidian", "latin.md", "link.md"}
    project = Project("default", "notes")
    linked = Resolver(engine.wiki).linked(engine.wiki.read(project, "old/Start.md"))
    assert [path for _, path in linked] == ["old/deep/Why- cents.md", "old/deep/other.md"]


def test_a_page_that_differs_is_replaced_only_on_request(sandbox, engine, bring):
    put(sandbox.root / "vault/a.md", "Theirs.")
    project = Project("default", "notes")
    engine.wiki.write(project, "a.md", "Mine.", author="user")
    assert "--overwrite" in reasons(bring(sandbox.root / "vault", project="notes"))["a.md"]
    assert engine.wiki.read(project, "a.md").body == "Mine.\n"
    bring(sandbox.root / "vault", project="notes", overwrite=True)
    assert engine.wiki.read(project, "a.md").body == "Theirs."


def test_bad_sources_are_refused_by_name(sandbox, bring, rust):
    assert "is not a folder" in bring(sandbox.root / "nothing").text
    assert "overlaps the data folder" in bring(sandbox.folder.wiki).text
    assert "name their own projects" in bring(rust, project="x").text
    assert "not a page path" in bring(rust, under="../out").text


def test_the_command_says_what_was_not_brought_over(sandbox, rust):
    report = sandbox.cli("import", rust).stdout
    assert "default/acme-api: 2 new." in report
    assert "Secrets were redacted in gotchas/cors.md." in report
    assert "Not brought over:\n* db/memory.sqlite: sessions" in report


def test_allowlist_mode_comes_along_unless_a_mode_was_chosen_here(sandbox, bring, rust):
    def mode():
        return CaptureChoices(str(sandbox.folder.root)).mode

    put(rust / "capture-mode", "allowlist\n")
    assert (bring(rust, dry_run=True).json()["allowlist"], mode()) == (True, "denylist")
    assert (bring(rust).json()["allowlist"], mode()) == (True, "allowlist")
    set_mode(str(sandbox.folder.root), "denylist")
    assert ("capture-mode" in reasons(bring(rust)), mode()) == (True, "denylist")
