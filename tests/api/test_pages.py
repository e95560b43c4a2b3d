from pathlib import Path

import pytest

from tests.support.served import served


@pytest.fixture
def pages(sandbox):
    with served(sandbox) as client:

        def pages(action, status=200, **values):
            url, where = f"/api/pages/{action}", {"project": "shop"}
            if action in ("write", "patch", "delete", "restore"):
                response = client.post(url, params=where, json=values)
            else:
                response = client.get(url, params=where | values)
            assert response.status_code == status, response.text
            return response.json()

        yield pages


def test_the_life_of_a_page(pages):
    first = pages("write", path="notes/a", body="# A\n\none", meta={"tags": ["x"]}, author="Ann")
    assert Path(first["file"]).read_text().endswith("one\n")
    edits = [{"op": "replace_text", "old": "one", "text": "two"}]
    pages("patch", path="notes/a.md", edits=edits, expected_version=first["version"])
    pages("write", 409, path="notes/a.md", body="late", expected_version=first["version"])
    assert pages("read", path="NOTES/A")["body"] == "# A\n\ntwo\n"
    assert pages("diff", path="notes/a.md")["diff"].endswith("-one\n+two\n")

    pages("write", path="b.md", body="[[a]]")
    assert [page["path"] for page in pages("backlinks", path="notes/a.md")["pages"]] == ["b.md"]
    assert [page["title"] for page in pages("recent", under="notes/")["pages"]] == ["A"]

    pages("delete", path="notes/a.md")
    pages("read", 404, path="notes/a.md")
    deleted, _, created = pages("history", path="notes/a.md")["revisions"]
    assert (deleted["version"], created["author"]) == (None, "Ann")
    assert pages("diff", path="notes/a.md", newer=deleted["revision"])["diff"].endswith("-two\n")
    assert pages("read", path="notes/a.md", revision=created["revision"])["tags"] == ["x"]
    restored = pages("restore", path="notes/a.md", revision=created["revision"])
    assert restored["version"] == first["version"]


def test_the_answer_names_redacted_lines(pages):
    assert pages("write", path="a.md", body="one")["redacted"] == []
    patched = pages("patch", path="a.md", edits=[{"op": "append", "text": "DB_PW=hunter22"}])
    assert patched["redacted"] == [{"line": 7, "text": "DB_PW=[REDACTED]"}]
    assert pages("write", path="b.md", body="DB_PW=hunter22")["redacted"][0]["line"] == 5


def test_front_matter_that_is_nested_too_deeply_is_refused(pages):
    meta = {}
    for _ in range(150):
        meta = {"a": meta}
    assert "nested" in str(pages("write", 400, path="a.md", body="x", meta=meta))


def test_bad_requests_name_their_cause(pages):
    assert "1 MiB" in pages("write", 413, path="a.md", body="x" * 2**21)["problem"]
    assert "not a page path" in pages("read", 400, path="../../../config.toml")["problem"]
    assert "expected" in pages("write", 422, path="a.md", body="x", expected="typo")["problem"]
    assert "no earlier version" in pages("restore", 404, path="a.md")["problem"]
    assert "does not exist" in pages("read", 404, path="x" * 5000)["problem"]
