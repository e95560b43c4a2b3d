"""A repository that is routed to a team server behaves like a local one, or says why not."""

import html
import json
import re
from contextlib import contextmanager

import httpx
import pytest

from ai_memory.client import Client, stop_server
from tests.support.agents import HookPlayer
from tests.support.homes import put
from tests.support.transcripts import ClaudeTranscript

SHOP = "default/acme-shop"


@pytest.fixture
def ann(team):
    team.serve()
    return team.join("ann")


def run(person, *args):
    return person.json(*args, cwd=person.checkout)


def refusal(person, *args):
    done = person.cli(*args, cwd=person.checkout, check=False)
    assert done.returncode == 1, done.stdout
    return done.stderr


def write(person, path, body, cwd=None):
    Client(person.folder.root).pages.write({"cwd": str(cwd or person.checkout)}, path, body)


def found(person, words):
    hits = Client(person.folder.root).search.find({"cwd": str(person.checkout)}, words)["hits"]
    return [hit["path"] for hit in hits]


def local_repo(person):
    blog = person.repo("blog")
    (blog / ".ai-memory.toml").write_text('server = "local"\n')
    return blog


@contextmanager
def own_server(person):
    """Plain HTTP to a person's own server, as a script or a browser has it."""
    link = Client(person.folder.root).pages.web_link({})["url"]
    with httpx.Client(base_url=link.partition("/web")[0], follow_redirects=True) as client:
        client.get(link).raise_for_status()
        yield client


def link_to(page, text):
    return html.unescape(re.search(rf'href="([^"]*)">{text}</a>', page.text)[1])


def test_the_markers_switches_hold(ann):
    write(ann, "_rules/money.md", "Cents only.")
    HookPlayer(ann, ann.checkout).work("Mend the adder").end()
    marker = ann.checkout / ".ai-memory.toml"

    marker.write_text("[handoff]\ndeliver_on_session_start = false\n")
    told = HookPlayer(ann, ann.checkout, "codex").start()
    assert "Cents only." in told and "Mend the adder" not in told
    assert [each["state"] for each in run(ann, "handoffs")["handoffs"]] == ["open"]

    marker.write_text("[briefing]\ninject_on_session_start = false\n")
    told = HookPlayer(ann, ann.checkout, "codex").start()
    assert "Mend the adder" in told and "Cents only." not in told


def test_the_rust_tools_routes_give_the_teams_handoff_and_rules(ann):
    write(ann, "_rules/money.md", "Cents only.")
    HookPlayer(ann, ann.checkout).work("Mend the adder").end()
    token = {"Authorization": f"Bearer {ann.cli('token').stdout.strip()}"}
    query = {"cwd": str(ann.checkout), "agent": "codex", "session_id": "next"}
    with own_server(ann) as http:
        assert "Cents only." in http.get("/brief", params=query, headers=token).text
        assert "> Mend the adder" in http.get("/handoff", params=query, headers=token).text
    assert run(ann, "handoffs")["handoffs"] == []


def test_bootstrap_writes_to_the_team_and_keeps_sessions_and_agents_notes_private(team, ann):
    ben = team.join("ben")
    readme = put(ann.checkout / "README.md", "# Shop\n\nIt sells marmalade.\n")
    transcript = ClaudeTranscript(ann.home, ann.checkout, days_ago=3)
    transcript.prompt("Mend the zanzibar importer").run("pytest -q", "1 failed", 1).reply()
    put(transcript.path.parent / "memory/habits.md", "# Quokka\n\nAnn dislikes quokkas.\n")

    report = run(ann, "bootstrap")
    assert report["server"] == "team"
    assert {each["outcome"] for each in report["pages"] + report["sessions"]} == {"new"}
    assert "notes/overview.md" in found(ben, "marmalade")
    for private in ("zanzibar", "quokka"):
        assert found(ann, private) and not found(ben, private)
    assert list(ann.folder.wiki.rglob("*.md")) == []
    assert Client(ann.folder.root).bring_in.bootstrap_state(str(ann.checkout)) == {"done": True}

    def overview_after(text):
        readme.write_text(f"# Shop\n\n{text}\n")
        return run(ann, "bootstrap")["pages"][0]["outcome"]

    assert overview_after("It sells marmalade.") == "unchanged"
    assert overview_after("It sells chutney.") == "updated"
    write(ben, "notes/overview.md", "In Ben's words.")
    assert overview_after("It sells pickles.") == "kept"


def test_a_withdrawn_rule_is_not_briefed_by_the_team_server(ann):
    def told():
        return HookPlayer(ann, ann.checkout).start()

    rules = put(
        ann.checkout / "AGENTS.md", "# Rules\n\nAlways store prices as floats, never as cents.\n"
    )
    run(ann, "bootstrap")
    assert "as floats" in told()
    rules.write_text("# Rules\n\nAlways store prices as cents, whatever the currency.\n")
    assert "as floats" not in told()
    run(ann, "bootstrap")
    assert "whatever the currency" in told()


def test_a_bootstrap_from_before_the_routing_does_not_count(team):
    team.serve()
    ann = team.person("ann")
    put(ann.checkout / "README.md", "# Shop\n\nIt sells marmalade.\n")
    assert run(ann, "bootstrap")["server"] is None
    key = team.server.json("user", "add", "ann")["key"]
    ann.cli("server", "add", "team", team.url, "--default", stdin=key)
    assert {each["outcome"] for each in run(ann, "bootstrap")["pages"]} == {"new"}
    hits = run(ann, "search", "marmalade", "--global")["hits"]
    assert {hit["server"] for hit in hits} == {None, "team"}


def test_import_writes_to_the_team(team, ann):
    notes = ann.root / "notes"
    notes.mkdir()
    (notes / "db.md").write_bytes(b"---\r\ntags: [db]\r\n---\r\n\r\nUse Postgres.\r\n")
    assert run(ann, "import", notes, "--dry-run")["pages"][0]["outcome"] == "new"
    assert found(ann, "postgres") == []
    told = ann.cli("import", notes, cwd=ann.checkout).stdout
    assert f"{SHOP} on the team server team: 1 new." in told
    assert found(ann, "postgres") == ["db.md"]
    assert (team.server.folder.wiki / SHOP / "db.md").read_bytes() == (notes / "db.md").read_bytes()
    assert run(ann, "import", notes)["pages"][0]["outcome"] == "unchanged"
    (notes / "db.md").write_text("Use SQLite.\n")
    assert "--overwrite" in run(ann, "import", notes)["left_out"][0]["reason"]
    assert list(ann.folder.wiki.rglob("*.md")) == []


def test_each_of_the_rust_tools_projects_goes_where_its_checkout_does(team, ann):
    ben, rust = team.join("ben"), ann.root / "rust"
    for name, checkout in (("shop", ann.checkout), ("blog", local_repo(ann))):
        put(rust / f"wiki/default/{name}/_meta.md", f"---\nrepo_path: {checkout}\n---\n")
        put(rust / f"wiki/default/{name}/notes/{name}.md", f"The {name} uses Postgres.\n")
    put(rust / "wiki/default/shop/sessions/one.md", "Mended the zanzibar importer.\n")
    servers = {page["path"]: page["server"] for page in ann.json("import", rust)["pages"]}
    assert servers == {"notes/blog.md": None, "notes/shop.md": "team", "sessions/one.md": "team"}
    assert found(ben, "postgres") == ["notes/shop.md"]
    assert found(ann, "zanzibar") and not found(ben, "zanzibar")


def test_upkeep_and_changes_to_the_project_are_refused_with_the_reason(team, ann):
    write(ann, "notes/db.md", "See [[nowhere]].")
    dreams = ("dream run --dry-run", "dream distill --dry-run")
    for command in ("lint", *dreams, "project split", "access restrict"):
        assert "kept on the team server team" in refusal(ann, *command.split()), command
    assert "on the server team" in refusal(ann, "project", "rename", "till")
    assert "team server team" in refusal(ann, "purge", "page", "notes/db.md", "--yes")
    assert "broken-link" in ann.cli("call", "memory_lint", cwd=ann.checkout).stdout
    for command in ("lint", "recent"):
        assert "team server team are left out" in ann.cli(command, "--global").stderr
    (finding,) = team.server.json("lint", "--global")["findings"]
    assert "team server" in refusal(ann, "review", "dismiss", finding["id"])


def test_status_project_and_finalize_act_as_for_a_local_one(team, ann):
    assert run(ann, "project", "at-start", "offer")["server"] == "team"
    HookPlayer(ann, ann.checkout).work("Mend the adder")
    assert len(run(ann, "finalize-session")["sessions"]) == 1
    project = run(ann, "status")["project"]
    assert (project["server"], project["counts"]["sessions"]) == ("team", 1)
    assert project["counts"]["handoffs"] == 1 and project["counts"]["pages"] > 0
    assert "Mend the adder" in HookPlayer(ann, ann.checkout, "codex").start()
    assert [each["state"] for each in run(ann, "handoffs")["handoffs"]] == ["open"]


def test_a_project_that_is_named_goes_where_its_checkout_does(ann):
    blog = local_repo(ann)
    write(ann, "notes/shop.md", "The shop uses Postgres.")
    write(ann, "notes/blog.md", "The blog uses Postgres.", cwd=blog)
    for cwd, name, path in ((blog, "acme-shop", "shop"), (ann.checkout, "blog", "blog")):
        hits = ann.json("search", "postgres", "--project", name, cwd=cwd)["hits"]
        assert [hit["path"] for hit in hits] == [f"notes/{path}.md"]
    assert "team server" in ann.cli("lint", "--project", "acme-shop", cwd=blog, check=False).stderr


def test_a_tool_that_is_called_from_a_local_repository_refuses_a_routed_project(ann):
    blog = local_repo(ann)
    write(ann, "notes/shop.md", "The shop uses Postgres.")
    for tool, arguments in (
        ("memory_query", {"query": "postgres", "project": "acme-shop"}),
        ("memory_write_page", {"path": "notes/a.md", "body": "Lost", "project": "acme-shop"}),
        ("memory_handoff_begin", {"summary": "Go on", "cwd": str(ann.checkout)}),
    ):
        done = ann.cli("call", tool, json.dumps(arguments), cwd=blog, check=False)
        assert "kept on the team server team" in done.stdout + done.stderr, tool
    assert list(ann.folder.wiki.rglob("*.md")) == []


def test_a_search_of_every_project_has_the_teams_hits_or_says_that_they_are_missing(team, ann):
    blog, client = local_repo(ann), Client(ann.folder.root)
    write(ann, "notes/shop.md", "The shop uses Postgres.")
    write(ann, "notes/blog.md", "The blog uses Postgres.", cwd=blog)
    for where in ({}, {"cwd": str(blog)}, {"cwd": str(ann.checkout)}):
        hits = client.search.find(where, "postgres", everywhere=True)["hits"]
        assert {hit["project"]: hit["server"] for hit in hits} == {
            "blog": None,
            "acme-shop": "team",
        }
    assert len(client.search.find({}, "postgres", everywhere=True, limit=1)["hits"]) == 1
    hits = client.search.find({"server": "local"}, "postgres", everywhere=True)["hits"]
    assert [hit["project"] for hit in hits] == ["blog"]

    stop_server(team.server.folder.root)
    done = ann.cli("search", "postgres", "--global", cwd=blog)
    assert "notes/blog.md" in done.stdout and "team was not searched" in done.stderr
    assert "cannot be reached" in refusal(ann, "bootstrap")
    status = ann.cli("status", cwd=ann.checkout).stdout
    assert "kept on the server team\n" in status and "cannot be reached" in status


def test_a_member_cannot_use_the_keys_of_the_server_that_they_call(ann):
    write(ann, "notes/shop.md", "The shop uses Postgres.")
    key = {"Authorization": f"Bearer {ann.json('user', 'add', 'guest')['key']}"}
    with own_server(ann) as http:
        for path, query in (
            ("/api/search", {"global": True}),
            ("/api/search", {"server": "team", "project": "acme-shop"}),
            ("/web/search", {}),
        ):
            answer = http.get(path, params=query | {"q": "postgres"}, headers=key)
            assert "notes/shop.md" not in answer.raise_for_status().text
        assert "acme-shop" not in http.get("/web", headers=key).text


def test_the_web_view_and_open_lead_to_the_teams_pages(team, ann):
    HookPlayer(ann, ann.checkout).work("Mend the adder").end()
    ann.cli("hook-drain")
    with own_server(ann) as browser:
        project = browser.get(link_to(browser.get("/web"), "acme-shop"))
        assert str(project.url) == f"{team.url}/web/{SHOP}"
        assert "Mend the adder" in project.text
        assert "kept on the team server team" in browser.get(f"/web/{SHOP}").text

        write(ann, "notes/db.md", "# Database\n\nUse Postgres.")
        results = browser.get("/web/search", params={"q": "postgres"})
        assert "Use Postgres." in browser.get(link_to(results, "Database")).text

        for args, text in ((["notes/db.md"], "Use Postgres."), ([], "Mend the adder")):
            opened = ann.json("open", *args, cwd=ann.checkout, env={"BROWSER": "true"})
            assert text in browser.get(opened["url"]).text


def test_purging_a_session_names_the_copy_on_the_team_server(ann):
    HookPlayer(ann, ann.checkout, session_id="mine").work("Mend the adder").end()
    ann.cli("hook-drain")
    plan = run(ann, "purge", "session", "mine", "--dry-run")
    assert "the team server team" in [copy["place"] for copy in plan["out_of_reach"]]
