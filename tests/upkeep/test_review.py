import pytest

from tests.support.served import answer_in, rpc
from tests.upkeep.shop import Shop, source

DEPLOY = (
    "To deploy, build the image, push it to the registry, run the migrations against the "
    "replica, switch the load balancer and watch the error rate for ten minutes."
)


@pytest.fixture
def answer(shop, api):
    def answer(action, **more):
        (finding,) = api.get("/api/lint", params=shop.scope).json()["findings"]
        return api.post("/api/review", json={"id": finding["id"], "action": action, **more})

    return answer


def commit_count(shop):
    shop.engine.wiki.flush()
    return int(shop.sandbox.git(shop.engine.folder.wiki, "rev-list", "--count", "HEAD"))


def dispute(shop):
    return [shop.write("a.md", "# Old\n\nUse npm."), shop.write("b.md", "# New\n\nUse pnpm.")]


def test_a_contradiction_is_flagged_with_both_sources(shop, sandbox):
    pages = dispute(shop)
    Shop(sandbox, shop.engine, "blog").write("c.md", "Use yarn.")
    (finding,) = shop.engine.upkeep.lint(None)
    assert {(page.path, page.quote) for page in finding.pages} == {
        ("a.md", "Use npm."),
        ("b.md", "Use pnpm."),
    }
    assert shop.search("npm")[0].flags == ['is contradicted by b.md: "Use pnpm."']
    assert [shop.read(page.path).content for page in pages] == [page.content for page in pages]


def test_sessions_and_expired_pages_contradict_nothing(shop):
    shop.write("a.md", "Use pnpm.")
    shop.write("b.md", "Use yarn.", expires_at="2020-01-01")
    shop.say("Use npm.")
    assert shop.lint() == shop.search("pnpm")[0].flags == []


def test_near_duplicates_are_grouped(shop):
    shop.write("a.md", f"# Deploying\n\n{DEPLOY}")
    shop.write("b.md", f"# How we ship\n\n{DEPLOY.replace('watch', 'follow')}")
    shop.write("c.md", f"{DEPLOY} Tell the team.")
    shop.write("d.md", "To roll back, switch the load balancer and restore last night's dump.")
    assert shop.lint() == [("duplicate", "a.md", "b.md", "c.md")]


def test_broken_links(shop):
    shop.write("notes/b.md", "Here.")
    shop.write("a.md", "[[b]], [[gone]], ![[plan.png]], [code](../src/x.py), `[[code]]`")
    (finding,) = shop.engine.upkeep.lint(shop.project)
    assert (finding.kind, finding.message) == ("broken-link", "It links to gone, which is no page.")
    shop.write("gone.md", "Back.")
    assert shop.lint() == []


@pytest.mark.parametrize(
    ("action", "more", "briefable"),
    [
        ("keep", {"path": "a"}, ["a.md"]),
        ("supersede", {"path": "a.md"}, ["b.md"]),
        ("dismiss", {}, ["a.md", "b.md"]),
    ],
)
def test_each_answer_is_one_commit_that_can_be_undone(shop, api, answer, action, more, briefable):
    pages = dispute(shop)
    before = commit_count(shop)
    change = answer(action, **more).json()
    assert commit_count(shop) == before + 1
    assert shop.lint() == []
    now = [shop.read(page.path) for page in pages]
    assert [page.path for page in now if shop.engine.upkeep.is_briefable(page)] == briefable
    assert [page.body for page in now] == [page.body for page in pages]
    assert not any("contradicted" in str(hit.flags) for hit in shop.search("npm pnpm"))

    assert api.post("/api/review/undo", json={"revision": change["revision"]}).status_code == 200
    assert commit_count(shop) == before + 2
    assert [shop.read(page.path).content for page in pages] == [page.content for page in pages]
    assert shop.lint() == [("contradiction", "a.md", "b.md")]


def test_keeping_one_side_spares_the_pages_that_agree(shop, answer):
    dispute(shop)
    shop.write("c.md", "We use pnpm.")
    assert answer("keep", path="b.md").json()["pages"] == ["default/shop/a.md"]
    assert shop.search("npm")[0].flags == ["is superseded by b.md"]


def test_a_kept_page_is_flagged_again_by_the_next_rewrite(shop, api, answer):
    shop.commit({"pay.py": source("charge")})
    shop.write("a.md", "Payments are in `pay.py`.")
    shop.commit({"pay.py": source("refund")})
    answer("keep")
    assert shop.lint() == []
    api.post("/api/review/undo", json={})
    answer("keep")
    assert shop.lint() == []
    shop.commit({"pay.py": source("capture")})
    assert shop.lint() == [("stale", "a.md")]


def test_undo_never_overwrites_a_later_edit(shop, api, answer):
    dispute(shop)
    answer("dismiss")
    shop.write("a.md", "Use npm for now, until March.")
    refused = api.post("/api/review/undo", json={})
    assert refused.status_code == 409
    assert "until March" in shop.read("a.md").body
    assert shop.read("b.md").get("dismissed")


def test_bad_answers_are_refused(shop, api, answer):
    dispute(shop)
    assert "Name one of" in answer("keep", path="c.md").json()["remedy"]
    assert api.post("/api/review", json={"id": "x", "action": "keep"}).status_code == 404
    for revision in (None, "--all", "0123456789ab"):
        assert api.post("/api/review/undo", json={"revision": revision}).status_code == 404


def test_agents_see_findings_and_flags(shop, api):
    dispute(shop)

    def call(name, **arguments):
        request = rpc("tools/call", name=name, arguments=arguments)
        headers = {"Accept": "application/json, text/event-stream"}
        reply = api.post("/mcp", params=shop.scope, json=request, headers=headers)
        return answer_in(reply.json()["result"])

    assert call("memory_lint")["findings"][0]["pages"] == {"a.md": "Use npm.", "b.md": "Use pnpm."}
    assert "contradicted" in call("memory_query", query="pnpm")["hits"][0]["flags"][0]
    assert "contradicted" in call("memory_read_page", path="a.md")["flags"][0]


def test_odd_pages_are_checked_like_the_rest(shop):
    saved = {
        "windows.md": "\ufeff---\r\nTitle: Tools\r\n---\r\n\r\nUse npm.\r\n",
        "odd.md": '---\ntitle: "\\ud800"\ndismissed: {a: 1}\nsource_files: 3\n---\nUse pnpm.',
        "huge.md": "`a/b.py` " * 100_000,
    }
    for path, text in saved.items():
        shop.engine.wiki.put(shop.project, path, text.encode(), author="user", message="Add")
    assert shop.lint() == [("contradiction", "odd.md", "windows.md")]
