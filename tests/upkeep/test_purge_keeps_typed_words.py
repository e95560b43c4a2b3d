import pytest

from ai_memory.upkeep.purge.phrases import Phrases
from ai_memory.upkeep.purge.typed_words import typed_words
from ai_memory.wiki import editing
from tests.support.agents import PYTEST_FAILURE
from tests.upkeep.traces import SECRET, places_holding

NOTE = "Ask the bank about rounding.\n\n- 先问银行"


def type_on(shop, path, change):
    file = shop.engine.wiki.file(shop.project, path)
    file.write_text(change(file.read_text()))


def page_of(shop, player):
    shop.engine.upkeep.catch_up()
    return shop.engine.recording.session(player.key).page


@pytest.fixture
def chain(shop):
    """A session, and a later one that took up its work."""
    first = shop.player().work(f"Fix {SECRET}")
    first.end()
    heir = shop.player()
    heir.start()
    heir.prompt("continue")
    heir.run("pytest -q", PYTEST_FAILURE, 1)
    heir.end()
    return first, heir


@pytest.mark.parametrize("is_committed_first", [True, False])
def test_a_note_on_a_later_sessions_page_stays_there(
    shop, sandbox, chain, purge, is_committed_first
):
    first, heir = chain
    path = page_of(shop, heir)
    if is_committed_first:
        shop.engine.wiki.flush()
    type_on(shop, path, lambda text: f"{text}\n{NOTE}\n")

    done = purge(session=first.session_id)

    assert places_holding(sandbox) == set()
    page = shop.read(page_of(shop, heir))
    assert page.body.endswith(f"\n\n{NOTE}\n") and page.body.count("\n## 1. ") == 1
    assert done["kept_in"] == [f"default/shop/{page.path}"]


@pytest.mark.parametrize("folder", ["sessions/", "lessons/"])
def test_a_note_on_a_page_that_goes_gets_a_page_of_its_own(shop, sandbox, engine, purge, folder):
    player = shop.fix(f"KeyError: 'NO_{SECRET}'", prompt=f"Log in with {SECRET}")
    (page,) = engine.wiki.recent([shop.project], 1, under=folder)
    engine.wiki.patch(shop.project, page.path, [editing.TextEdit("append", NOTE)], author="user")
    purge(session=player.session_id)
    assert places_holding(sandbox) == set()
    (path,) = engine.wiki.paths(shop.project)
    assert shop.read(path).body == f"# Notes from a purged page\n\n{NOTE}\n"


def test_a_note_at_the_path_of_a_deleted_session_page_is_another_page(shop, engine, purge):
    player = shop.say(f"Log in with {SECRET}")
    path = page_of(shop, player)
    engine.wiki.delete(shop.project, path, author="user")
    shop.write(path, NOTE)
    purge(session=player.session_id)
    assert shop.read(path).body == f"{NOTE}\n"


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("a hunch\n", "a hunch which was wrong\n", "which was wrong"),
        ("Took up the work of Codex: a hunch", "My own summary", "My own summary"),
        ("the work of", "the\nwork of", ""),
        ("- Edited calc.py.\n", "", ""),
        ("title: Fix\n", "title: Fix\npinned: true\nwhy: For the audit\n", "why: For the audit"),
        ("# Fix\n", "# Fix\nAbove.\n", "Above."),
    ],
)
def test_only_what_a_person_added_counts_as_typed(old, new, kept):
    body = "# Fix\n\nTook up the work of Codex: a hunch\n\n- Edited calc.py.\n"
    generated = editing.generated({"title": "Fix"}, body)
    edited = generated.replace(old.encode(), new.encode())
    assert edited != generated
    assert typed_words([generated, edited], Phrases([])) == kept
