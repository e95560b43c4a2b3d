import pytest

from ai_memory.projects.project import GLOBAL
from tests.upkeep.shop import Shop


@pytest.fixture
def checkout(sandbox, engine):
    def checkout(name, *files, marker=""):
        made = Shop(sandbox, engine, name)
        (made.repo / "calc.py").unlink()
        made.commit(dict.fromkeys(files, "") | ({".ai-memory.toml": marker} if marker else {}))
        return made

    return checkout


def texts(engine):
    engine.recording.catch_up()
    return [entry.text for entry in engine.upkeep.profile.entries()]


def test_a_new_repository_gets_the_preferences_that_fit_its_stack(shop, checkout):
    shop.say("Set this up. I prefer pnpm over npm. I always use uv.\n我习惯先写测试。")
    web = checkout("web", "package.json").player().start()
    assert "I prefer pnpm over npm." in web
    assert "我习惯先写测试。" in web
    assert "uv" not in web
    empty = checkout("empty").player().start()
    assert "pnpm" in empty
    assert "use uv" in empty
    assert "pnpm" not in checkout("settled", "package.json", "yarn.lock").player().start()


def test_a_rule_for_one_project_needs_a_second(shop, engine, checkout, api):
    for _ in range(2):
        shop.say("Always run the linter before committing.")
    assert texts(engine) == []
    assert api.get("/api/profile").json()["candidates"][0]["project"] == "default/shop"
    checkout("blog").say("always run the linter before committing")
    (entry,) = api.get("/api/profile").json()["preferences"]
    body = api.get("/api/profile/entry", params={"name": entry["name"]}).json()["body"]
    assert "default/shop" in body
    assert "default/blog" in body


def test_conventions_of_two_edited_checkouts(engine, checkout):
    checkout("one", "pnpm-lock.yaml").say("Add a test", edit="src/a.test.ts")
    checkout("only-read", "pnpm-lock.yaml").say("What is this?")
    assert texts(engine) == []
    checkout("two", "pnpm-lock.yaml").say("Add a test", edit="lib/b.spec.js")
    assert texts(engine) == [
        "Tests go beside the code that they test.",
        "JavaScript package manager: pnpm.",
    ]
    for name in ("three", "four"):
        checkout(name, "yarn.lock").say("Fix it", edit="a.js")
    assert len(texts(engine)) == 1


def test_the_latest_word_holds_unless_the_page_was_edited(shop, engine):
    shop.say("I prefer yarn.")
    shop.say("My preference is pnpm.")
    assert texts(engine) == ["My preference is pnpm."]
    (entry,) = engine.upkeep.profile.entries()
    engine.wiki.write(GLOBAL, entry.path, "pnpm, through corepack.", author="user")
    shop.say("I prefer bun.")
    assert texts(engine) == ["pnpm, through corepack."]


def test_nothing_is_learned_from_tools_or_replies(shop, engine):
    player = shop.player()
    player.prompt("Look around")
    player.run("python notes.py", "Error: I prefer yarn.\nI prefer yarn.", 1)
    player.tool("Read", "I prefer yarn.", file_path="README.md")
    player.reply("I prefer yarn.")
    assert texts(engine) == engine.upkeep.profile.candidates() == []


def test_a_repository_can_opt_out_even_later(shop, engine, checkout):
    shy = checkout("client", marker='[profile]\ncontribute = false\nconsume = "false"\n')
    shy.say("I prefer yarn.")
    assert texts(engine) == []
    shop.say("I prefer tabs.")
    assert texts(engine) == ["I prefer tabs."]
    assert "preferences" not in shy.player().start()
    shop.commit({".ai-memory.toml": "[profile]\ncontribute = false\n"})
    shop.player().start()
    assert texts(engine) == []


def test_a_forgotten_habit_stays_away_until_the_user_says_it(engine, checkout, api):
    for name in ("one", "two"):
        checkout(name, "uv.lock").say("Fix it", edit="a.py")
    forgotten = api.post("/api/profile/forget", json={"name": "python-package-manager"})
    assert forgotten.json()["name"] == "tools/python-package-manager"
    for name in ("three", "four"):
        checkout(name, "uv.lock").say("Fix it", edit="a.py")
    assert texts(engine) == []
    checkout("five").say("I prefer uv.")
    assert texts(engine) == ["I prefer uv."]
    assert api.post("/api/profile/forget", json={"name": "nothing"}).status_code == 404
