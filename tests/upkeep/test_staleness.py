import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ai_memory.engine import Engine
from tests.support.homes import put
from tests.upkeep.shop import Shop, source

NOTE = "Tokens are signed in `auth/jwt.py`."


@pytest.fixture
def noted(shop):
    shop.commit({"auth/jwt.py": source("sign")})
    shop.write("notes/tokens.md", NOTE)
    return shop


def flags(shop, path="notes/tokens.md"):
    return next(hit.flags for hit in shop.search("tokens signed") if hit.path == path)


def test_an_obsolete_note_is_flagged_and_no_longer_on_top(noted, api):
    noted.write("notes/other.md", "Tokens are now signed by the gateway, which holds every key.")
    assert noted.found("tokens signed")[0] == "notes/tokens.md"
    assert flags(noted) == []
    (noted.repo / "auth/jwt.py").unlink()
    hits = api.get("/api/search", params=noted.scope | {"q": "tokens signed"}).json()["hits"]
    assert [(hit["path"], hit["flags"]) for hit in hits] == [
        ("notes/other.md", []),
        ("notes/tokens.md", ["is stale: it cites auth/jwt.py, which has been deleted"]),
    ]
    noted.git("checkout", ".")
    assert flags(noted) == []


def test_a_rename_is_followed(noted):
    noted.git("mv", "auth/jwt.py", "auth/签名.py")
    noted.commit()
    noted.git("mv", "auth/签名.py", "auth/keys.py")
    assert "renamed to auth/keys.py" in flags(noted)[0]


def test_only_a_rewrite_counts_as_a_change(noted):
    indented = "class Signer:\n" + "".join(f"    {x}\n" for x in source("sign", 15).splitlines())
    noted.commit({"auth/jwt.py": indented + source("more", 200)})
    assert flags(noted) == []
    noted.commit({"auth/jwt.py": source("verify")})
    assert "changed a lot" in flags(noted)[0]
    noted.write("notes/tokens.md", NOTE, pinned=True)
    assert "changed a lot" in flags(noted)[0]


def test_a_note_on_uncommitted_work_is_not_outdated_by_its_commit(noted):
    (noted.repo / "auth/jwt.py").write_text(source("verify"))
    noted.write("notes/tokens.md", NOTE + " They are verified there too.")
    noted.commit()
    assert flags(noted) == []


def test_examples_build_output_and_planned_removals_are_not_flagged(shop):
    shop.commit({".gitignore": "dist/\n", "dist/app.js": "x", "old.py": "x"})
    text = "Tokens are signed as in `foo/bar.py`, `../x.py` and `dist/app.js`.\n\nDelete `old.py`."
    shop.write("notes/tokens.md", text)
    shutil.rmtree(shop.repo / "dist")
    (shop.repo / "old.py").unlink()
    assert flags(shop) == []


def test_a_checkout_that_is_away_flags_nothing(noted):
    noted.repo.rename(noted.repo.with_name("elsewhere"))
    assert flags(noted) == []


def test_a_session_is_flagged_for_a_file_that_went_but_not_listed_for_review(shop):
    shop.say("Explain how tokens are signed", edit="calc.py")
    (shop.repo / "calc.py").unlink()
    assert "calc.py, which has been deleted" in shop.search("tokens signed")[0].flags[0]
    assert shop.lint() == []


def test_a_briefing_is_flagged_without_git(noted, monkeypatch):
    (noted.repo / "auth/jwt.py").unlink()
    page = noted.read("notes/tokens.md")
    noted.engine.wiki.flush()
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "run")
        assert "deleted" in noted.engine.upkeep.flags(page)[0]


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda f: next(f.glob("upkeep/*")).write_text("x" * 999)]
)
def test_flags_come_back_after_the_index_is_lost(sandbox, damage):
    with Engine(sandbox.folder) as engine:
        shop = Shop(sandbox, engine)
        shop.commit({"auth/jwt.py": source("sign"), "auth/keys.py": source("key")})
        cited = [{"path": "auth/keys.py", "commit": shop.git("rev-parse", "HEAD").strip()}]
        shop.write("notes/tokens.md", NOTE, source_files=cited)
    shop.git("rm", "auth/jwt.py")
    shop.commit({"auth/keys.py": source("other")})
    shop.touch("auth/keys.py")
    damage(sandbox.folder.index)
    with Engine(sandbox.folder) as shop.engine:
        assert [flag.partition(", ")[2] for flag in flags(shop)] == [
            "which has been deleted",
            "which has changed a lot since",
        ]


@pytest.mark.parametrize("change", ["deleted", "changed a lot"])
def test_a_flag_for_an_uncommitted_file_outlasts_the_index(sandbox, change):
    with Engine(sandbox.folder) as engine:
        shop = Shop(sandbox, engine)
        file = put(shop.repo / "auth/jwt.py", source("sign"))
        shop.write("notes/tokens.md", f"{NOTE} Keys will be in `auth/keys.py`.")
        file.unlink() if change == "deleted" else file.write_text(source("other"))
        later = put(shop.repo / "auth/keys.py", source("key"))
        before = engine.upkeep.lint(shop.project)
    shutil.rmtree(sandbox.folder.index)
    with Engine(sandbox.folder) as engine:
        assert engine.upkeep.lint(shop.project) == before
        later.unlink()  # It was not there when the page was written.
        assert engine.upkeep.lint(shop.project) == before
    assert [change in finding.message for finding in before] == [True]


def test_sightings_that_only_an_older_index_has_are_kept(sandbox):
    with Engine(sandbox.folder) as engine:
        shop = Shop(sandbox, engine)
        file = put(shop.repo / "auth/jwt.py", source("sign"))
        shop.write("notes/tokens.md", NOTE)
    file.unlink()
    shutil.rmtree(sandbox.folder.root / "upkeep/sightings")
    with closing(sqlite3.connect(next(sandbox.folder.index.glob("upkeep/*.db")))) as database:
        database.execute("PRAGMA user_version = 0")
    for _ in ("with the older index", "without it"):
        with Engine(sandbox.folder) as shop.engine:
            assert shop.lint() == [("stale", "notes/tokens.md")]
        shutil.rmtree(sandbox.folder.index)


@pytest.mark.parametrize("on_main", [{}, {"auth/jwt.py": source("old")}], ids=["new", "rewritten"])
def test_a_file_on_another_branch_is_not_stale_until_it_came_and_went(shop, on_main):
    shop.commit({"README.md": "A shop.", **on_main})
    shop.git("switch", "-qc", "feat")
    shop.commit({"auth/jwt.py": source("sign")})
    page = shop.write("notes/tokens.md", NOTE)
    shop.git("switch", "-q", "main")
    assert flags(shop) == ["cites auth/jwt.py as it is on branch feat"]
    assert shop.engine.upkeep.flags(page) == flags(shop)
    assert shop.lint() == []

    shop.git("merge", "-q", "--squash", "feat")
    shop.commit()
    assert flags(shop) == []
    if on_main:
        shop.commit({"auth/jwt.py": source("newer")})
    else:
        shop.git("rm", "-q", "auth/jwt.py")
    assert flags(shop)[0].startswith("is stale")


@pytest.mark.parametrize("change", ["deleted", "changed a lot"])
def test_an_old_branch_that_still_has_the_file_excuses_nothing(noted, change):
    noted.git("switch", "-qc", "old")
    noted.commit({"auth/jwt.py": source("sign", 21)})
    noted.git("switch", "-q", "main")
    file = noted.repo / "auth/jwt.py"
    file.unlink() if change == "deleted" else file.write_text(source("other"))
    assert change in flags(noted)[0]
    assert change in noted.engine.upkeep.flags(noted.read("notes/tokens.md"))[0]
