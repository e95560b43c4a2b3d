"""A purge follows one page through its names, and leaves every other page whole."""

import random
import threading
from dataclasses import dataclass

import pytest

from ai_memory.projects.project import Project
from ai_memory.upkeep import commits
from ai_memory.upkeep.dreaming.tasks import Digest, digest_page
from ai_memory.upkeep.purge.lineage import Lineage
from ai_memory.wiki import history
from ai_memory.wiki.disk import WikiDisk
from ai_memory.wiki.git.committer import OUTSIDE, Committer
from ai_memory.wiki.git.repository import Repository
from tests.support.homes import put
from tests.support.sandbox import wait_for
from tests.upkeep.traces import SECRET, places_holding

TEMPLATE = "".join(f"- Step {number} of the weekly checklist is done.\n" for number in range(30))
NAMES = ["Untitled.md", "Untitled 1.md", "notes/a.md", "notes/b.md", "笔记.md", "notes/a b.md"]
ACTIONS = ["create", "create", "rename", "rename", "add", "rewrite", "delete"]


@pytest.fixture
def save(engine):
    """One commit. Each file is its text, or None to remove it."""

    def save(files, project="default/shop"):
        contents = {}
        for path, text in files.items():
            address = path if path.startswith("default/") else f"{project}/{path}"
            contents[address] = None if text is None else text.encode()
        engine.wiki.put_many(contents, author=OUTSIDE, message="")

    return save


def versions(shop):
    """Every version in the history, as its address and blob."""
    shop.engine.wiki.flush()
    options = ("--all", "-z", "--raw", "--no-abbrev", "--no-renames", "--format=")
    fields = shop.sandbox.git(shop.engine.folder.wiki, "log", *options).split("\0")
    changes = zip(fields[::2], fields[1::2], strict=False)
    return [(name, facts.split()[3]) for facts, name in changes if not facts.endswith("D")]


def texts_in_history(shop):
    found = versions(shop)
    contents = dict(shop.engine.wiki.repository.contents(blob for _, blob in found))
    return sorted((address, contents[blob].decode()) for address, blob in found)


@dataclass
class Note:
    code: str
    text: str
    history: list


class Notebook:
    """Does at random what a person does in an editor, and remembers which page was which."""

    def __init__(self, seed, save):
        self.random, self._save = random.Random(seed), save
        self.notes, self.at, self._saved = [], {}, {}

    def commit(self):
        now = {name: note.text for name, note in self.at.items()}
        changed = [name for name in NAMES if now.get(name) != self._saved.get(name)]
        for name in set(changed).intersection(now):
            self.at[name].history.append((f"default/shop/{name}", now[name]))
        self._save({name: now.get(name) for name in changed})
        self._saved = now

    def create(self):
        if free := [name for name in NAMES if name not in self.at]:
            code = f"note{len(self.notes):03}code"
            text = self.random.choice(["", TEMPLATE]) + f"The key is {code}.\n"
            self.at[free[0]] = Note(code, text, [])
            self.notes.append(self.at[free[0]])

    def rename(self, name):
        """Onto another page's name, the two change places."""
        target = self.random.choice(NAMES)
        moved = {target: self.at.pop(name)}
        if target in self.at:
            moved[name] = self.at[target]
        self.at |= moved

    def step(self):
        action = self.random.choice(ACTIONS)
        if action == "create" or not self.at:
            self.create()
            return
        name, words = self.random.choice(sorted(self.at)), f"Thought {self.random.random()}.\n"
        note = self.at[name]
        if action == "rename":
            self.rename(name)
        elif action == "add":
            note.text += words
        elif action == "delete":
            self.commit()  # A file that is replaced between two commits has been edited.
            del self.at[name]
            self.commit()
        else:  # With a new name and a new text at once, nothing would tie it to its past.
            self.commit()
            note.text = f"{words}Rewritten by {note.code}.\n"
            self.commit()


@pytest.mark.parametrize("seed", range(8))
def test_after_any_changes_and_a_purge_all_other_pages_are_whole(shop, sandbox, save, purge, seed):
    book = Notebook(seed, save)
    for _ in range(40):
        book.step()
        if book.random.random() < 0.5:
            book.commit()
    book.commit()
    name = book.random.choice(sorted(book.at))
    purged = book.at.pop(name)

    purge(path=name)

    assert places_holding(sandbox, purged.code) == set()
    others = [version for note in book.notes if note is not purged for version in note.history]
    assert texts_in_history(shop) == sorted(others)
    on_disk = {path: shop.read(path).content for path in shop.engine.wiki.paths(shop.project)}
    assert on_disk == {name: note.text.encode() for name, note in book.at.items()}


def test_notes_that_each_began_as_untitled_in_obsidian(shop, sandbox, engine, api, purge):
    folder = engine.folder.wiki / "default/shop"
    shop.write("first.md", "The folder exists.")

    def committed():
        engine.wiki.flush()
        return not engine.wiki.repository.uncommitted()

    for name, text in (("a", "Buy more socks."), ("b", SECRET), ("c", "Call the bank.")):
        for typed in ("", text):
            put(folder / "Untitled.md", typed)
            wait_for(committed)
        (folder / "Untitled.md").rename(folder / f"{name}.md")
        wait_for(committed)
    refusal = api.post("/api/purge", params=shop.scope, json={"path": "Untitled.md"})
    assert (refusal.status_code, "default/shop/c.md" in refusal.text) == (409, True)
    before = texts_in_history(shop)

    assert purge(path="b.md")["out_of_reach"] == []

    assert places_holding(sandbox) == set()
    before.remove(("default/shop/Untitled.md", ""))
    assert texts_in_history(shop) == [each for each in before if SECRET not in each[1]]
    assert engine.wiki.paths(shop.project) == ["a.md", "c.md", "first.md"]


def test_an_earlier_page_at_the_path_stays_until_it_is_purged_too(shop, sandbox, save, purge):
    for text in ("An older note about socks.", None, SECRET):
        save({"a.md": text})
    (named,) = purge(path="a.md")["out_of_reach"]
    assert "another page that was deleted at default/shop/a.md" in named["place"]
    assert texts_in_history(shop) == [("default/shop/a.md", "An older note about socks.")]
    purge(path="a.md")
    assert texts_in_history(shop) == []


def test_a_restored_page_is_the_same_page(shop, sandbox, engine, save, purge):
    for text in (SECRET, "The key is elsewhere now.", None):
        save({"a.md": text})
    history.restore(engine.wiki, shop.project, "a.md", author="user")
    purge(path="a.md")
    assert places_holding(sandbox) == set()


def test_a_page_moved_twice_by_writing_and_deleting(shop, sandbox, save, purge):
    save({"a.md": SECRET})
    for step in ({"b.md": SECRET}, {"a.md": None}, {"b.md": None}, {"c.md": SECRET}):
        save(step)
    purge(path="c.md")
    assert places_holding(sandbox) == set()


def test_a_deleted_template_is_not_a_page_made_from_it(shop, save, purge):
    for step in ({"t.md": TEMPLATE}, {"a.md": TEMPLATE}, {"b.md": TEMPLATE}, {"t.md": None}):
        save(step)
    purge(path="a.md")
    assert [name for name, _ in texts_in_history(shop)] == [
        "default/shop/b.md",
        "default/shop/t.md",
    ]


def test_purging_a_deleted_twin_leaves_the_living_one_and_names_it(shop, save, purge):
    for step in ({"a.md": SECRET}, {"b.md": SECRET}, {"a.md": None}):
        save(step)
    (named,) = purge(path="a.md")["out_of_reach"]
    assert "purge page b.md" in named["remedy"]
    assert shop.read("b.md").body == SECRET


def test_a_page_that_was_renamed_and_reworded_at_once(shop, sandbox, save, purge):
    save({"a.md": f"# Old\n\nThe key of the staging server is {SECRET}, for now."})
    save({"a.md": None, "b.md": f"# New\n\nThe key of the test server is {SECRET}."})
    purge(path="b.md")
    assert places_holding(sandbox) == set()


def test_both_sides_of_a_merge(shop, sandbox, engine, save, purge):
    wiki = engine.folder.wiki
    save({"a.md": f"{SECRET}\n", "other.md": "Stays.\n"})
    with engine.wiki.held():
        sandbox.git(wiki, "switch", "-qc", "laptop")
        sandbox.git(wiki, "mv", "default/shop/a.md", "default/shop/b.md")
        sandbox.git(wiki, "commit", "-qm", "Rename")
        sandbox.git(wiki, "switch", "-q", "main")
        put(wiki / "default/shop/other.md", "Stays, and grows.\n")
        sandbox.git(wiki, "commit", "-qam", "Edit")
        sandbox.git(wiki, "merge", "-q", "--no-edit", "laptop")
    purge(path="b.md")
    assert places_holding(sandbox) == set()
    assert [text for _, text in texts_in_history(shop)] == ["Stays, and grows.\n", "Stays.\n"]


def test_a_digest_of_an_earlier_page_at_the_path_stays(shop, engine, purge):
    source = shop.write("a.md", "Socks are sold in pairs.")
    draft = digest_page(Digest(title="Socks", facts=[source.body]), [source], "m", None)
    commits.commit(engine.wiki, [draft], author="m", message="Merge")
    engine.wiki.delete(shop.project, "a.md", author="user")
    shop.write("a.md", SECRET)
    purge(path="a.md")
    assert engine.wiki.paths(shop.project) == [draft.path]


def test_a_lesson_that_a_later_session_wrote_anew_stays(shop, sandbox, engine, purge):
    first = shop.fix(prompt=f"Import {SECRET}")
    engine.wiki.flush()
    shop.fix(file="setup.py")
    purge(session=first.session_id)
    assert places_holding(sandbox) == set()
    (lesson,) = engine.wiki.recent([shop.project], 5, under="lessons/")
    assert "setup.py" in lesson.body


def test_a_page_that_left_the_project_keeps_its_history(shop, sandbox, save, purge):
    save({"a.md": "Moves out.", "b.md": SECRET})
    save({"a.md": None, "default/blog/a.md": "Moves out."})
    purge(whole_project=True)
    assert places_holding(sandbox) == set()
    assert [name for name, _ in texts_in_history(shop)] == [
        "default/blog/a.md",
        "default/shop/a.md",
    ]


def test_a_renamed_project_takes_its_deleted_pages_along(shop, sandbox, engine, save, purge):
    save({"a.md": f"A {SECRET}", "deleted.md": f"Deleted {SECRET}"}, "default/draft")
    save({"deleted.md": None}, "default/draft")
    save({"default/draft/a.md": None, "a.md": f"A {SECRET}"})
    save({"a.md": "A stranger has the name now."}, "default/draft")
    purge(whole_project=True)
    assert places_holding(sandbox) == set()
    assert engine.wiki.paths(Project("default", "draft")) == ["a.md"]


@pytest.mark.parametrize("reported", ["a.md", "b.md"])
def test_a_rename_is_one_commit_though_only_half_of_it_was_reported(sandbox, reported):
    root = sandbox.folder.wiki
    committer = Committer(WikiDisk(root), repository := Repository(root), threading.RLock())
    file = put(root / "default/shop/a.md", "Socks.")
    committer.touch("default/shop/a.md", OUTSIDE)
    committer.flush()
    file.rename(file.with_name("b.md"))
    committer.touch(f"default/shop/{reported}", OUTSIDE)
    committer.flush()
    (life,) = Lineage(repository).lives
    assert life.names == {"default/shop/a.md", "default/shop/b.md"}


def test_a_rename_is_one_commit_though_it_comes_while_its_page_is_committed(sandbox, monkeypatch):
    root = sandbox.folder.wiki
    committer = Committer(WikiDisk(root), repository := Repository(root), threading.RLock())
    file = put(root / "default/shop/a.md", "Socks.")
    committer.touch("default/shop/a.md", OUTSIDE)
    committer.flush()

    def rename_once():
        if file.exists():
            file.rename(file.with_name("b.md"))

    # This is called after the committer has looked at the disk, and before it reads the page.
    monkeypatch.setattr(repository, "check_idle", rename_once)
    for reported in ("a.md", "b.md"):
        committer.touch(f"default/shop/{reported}", OUTSIDE)
        committer.flush()
    (life,) = Lineage(repository).lives
    assert life.names == {"default/shop/a.md", "default/shop/b.md"}


BANK = "Call the bank."
RENAMES = {
    "deleted first": [{"Untitled.md": None}, {"bank.md": BANK}],
    "written first": [{"bank.md": BANK}, {"Untitled.md": None}],
    "edited at once": [{"Untitled.md": None, "bank.md": f"{BANK}\nAsk about the fee."}],
    "restored first": [
        {"Untitled.md": None},
        {"Untitled.md": BANK},
        {"Untitled.md": None, "bank.md": BANK},
    ],
}


@pytest.mark.parametrize("rename", RENAMES)
def test_a_note_that_was_renamed_in_steps_was_not_deleted(shop, api, save, rename):
    save({"Untitled.md": SECRET})
    save({"Untitled.md": None, "key.md": SECRET})
    for step in ({"Untitled.md": BANK}, *RENAMES[rename]):
        save(step)
    refusal = api.post("/api/purge", params=shop.scope, json={"path": "Untitled.md"})
    assert refusal.status_code == 409
    assert "last path: default/shop/key.md, default/shop/bank.md." in refusal.text


@pytest.mark.parametrize("rename", RENAMES)
def test_a_deleted_note_is_meant_before_a_later_one_that_was_renamed(shop, save, purge, rename):
    for step in ({"Untitled.md": SECRET}, {"Untitled.md": None}, {"Untitled.md": BANK}):
        save(step)
    for step in RENAMES[rename]:
        save(step)
    before = texts_in_history(shop)
    assert purge(path="Untitled.md")["out_of_reach"] == []
    assert texts_in_history(shop) == [each for each in before if SECRET not in each[1]]
