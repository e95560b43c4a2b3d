import shutil

import pytest

from ai_memory.search.semantic import semantic as semantic_module
from ai_memory.search.semantic.semantic import SemanticSettings
from ai_memory_hooks.errors import UserError
from tests.support.sandbox import wait_for
from tests.support.tools import need

QUESTION = "automobile trouble"


def reaches(library, state):
    return wait_for(lambda: library.search.status()["semantic"]["state"] == state)


@pytest.fixture
def semantic(library):
    (model,) = need("model").glob("*/snapshots/*")
    SemanticSettings.save(library.folder, model_folder=str(model))
    library.write("car.md", "Lunch was good. " * 60 + "\n\n> My car engine will not start.")
    library.write("cake.md", "Whisk the eggs with sugar, then bake.", tags=["food"])
    assert library.hits(QUESTION) == []
    library.search.semantic.turn(on=True)
    reaches(library, "ready")
    return library


def test_it_is_off_until_turned_on(library):
    library.write("car.md", "engine")
    assert library.paths("engine") == ["car.md"]
    assert library.search.status()["semantic"]["state"] == "off"
    assert not (library.folder.root / "models").exists()


def test_a_page_is_found_by_meaning_alone(semantic):
    (hit,) = semantic.hits(QUESTION, explain=True)
    assert "My car engine will not start." in hit.snippet
    assert [signal.name for signal in hit.explanation.signals] == ["meaning"]
    assert semantic.hits(QUESTION, tag="food") == []


def test_an_exact_identifier_beats_a_near_meaning(semantic):
    semantic.write("code.md", "The nightly import stopped with ERR_CAR_ENGINE after lunch.")
    assert semantic.paths("ERR_CAR_ENGINE")[0] == "code.md"


def test_vectors_follow_edits_and_only_new_passages_are_embedded(semantic, monkeypatch):
    vectors, _ = semantic.search.semantic._running
    embed, embedded = vectors._embed, []
    monkeypatch.setattr(vectors, "_embed", lambda text: embedded.append(text) or embed(text))
    semantic.write("cake.md", "Whisk the eggs with sugar, then bake.\n\n> The truck broke down.")
    semantic.wiki.delete(semantic.wiki.projects()[0], "car.md", author="test")
    wait_for(lambda: semantic.paths(QUESTION) == ["cake.md"])
    assert set(embedded) == {QUESTION, "> The truck broke down."}


@pytest.mark.parametrize("damage", ["deleted", "garbled"])
def test_lost_vectors_come_back(semantic, damage):
    before = semantic.hits(QUESTION)
    semantic.search.close()
    if damage == "deleted":
        shutil.rmtree(semantic.folder.index)
    else:
        next(semantic.folder.index.glob("vectors/*")).write_text("not a database" * 100)
    semantic.open()
    reaches(semantic, "ready")
    assert semantic.hits(QUESTION) == before != []


def test_turning_it_off_lasts_and_removes_the_vectors(semantic):
    semantic.search.semantic.turn(on=False)
    assert semantic.hits(QUESTION) == []
    assert not SemanticSettings.load(semantic.folder).enabled
    assert not (semantic.folder.index / "vectors").exists()


def test_a_model_that_cannot_be_loaded_is_a_problem_and_words_still_work(library, sandbox):
    SemanticSettings.save(library.folder, model_folder=str(sandbox.root / "missing"))
    library.write("car.md", "engine")
    library.search.semantic.turn(on=True)
    reaches(library, "failed")
    assert "model could not be loaded" in library.search.problems()[0].problem
    assert library.paths("engine") == ["car.md"]
    library.search.semantic.turn(on=False)
    assert library.search.problems() == []


def test_without_the_extra_it_says_what_to_install(library, monkeypatch):
    monkeypatch.setattr(semantic_module, "_LIBRARIES", ("a_library_that_is_absent",))
    with pytest.raises(UserError, match=r"\[semantic\]"):
        library.search.semantic.turn(on=True)
    assert not SemanticSettings.load(library.folder).enabled
