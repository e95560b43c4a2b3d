"""A long session goes on in further pages, and a project with many gets a folder a month."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory.engine import Engine
from ai_memory.projects.registry import Projects
from ai_memory.recording import page_names, page_writer
from ai_memory.recording.spool_watcher import SpoolWatcher
from ai_memory.sessions import events, story
from ai_memory.sessions.journal import Journal
from ai_memory.sessions.tasks import TaskFinder
from ai_memory.sessions.work import Work
from ai_memory.wiki import links
from tests.support.agents import Player
from tests.support.history import write_history

ASKED = [f"Round the totals of order {number} to whole cents" for number in range(12)]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(story, "FULL_PAGE_BYTES", 400)


def pages_of(engine, player):
    engine.recording.catch_up()
    session = engine.recording.session(player.key)
    return [engine.wiki.read(session.project, path) for path in session.pages]


def asked_on(pages):
    return [line for page in pages for line in re.findall(r"(?m)^> (.*)", page.body)]


def talk(player, prompts):
    for prompt in prompts:
        player.turn(prompt, "calc.py")
    return player


def test_each_turn_is_on_one_page_and_the_pages_link_up(sandbox, repo):
    with Engine(sandbox.folder) as engine:
        player = Player(engine, repo)
        for prompt in ASKED[:7]:
            pages_of(engine, talk(player, [prompt]))
    with Engine(sandbox.folder) as engine:
        player = talk(Player(engine, repo, session_id=player.session_id), ASKED[7:])
        *full, last = pages = pages_of(engine, player)
        assert len(full) > 1
        assert asked_on(pages) == ASKED
        assert last.title == f"{ASKED[0]} (part {len(pages)})"
        assert [page for page in pages if "Unfinished." in page.body] == [last]
        linking = links.backlinks(engine.wiki, last.project, pages[1].path)
        assert {page.path for page in linking} == {pages[0].path, pages[2].path}


def test_a_further_call_reads_only_what_is_new(engine, agent, monkeypatch):
    player = talk(agent(), ASKED)
    pages_of(engine, player)
    starts, read = [], Journal.read_with_offsets

    def noting(journal, key, start):
        starts.append(start)
        return read(journal, key, start)

    monkeypatch.setattr(Journal, "read_with_offsets", noting)
    player.run("make quince")
    assert "make quince" in pages_of(engine, player)[-1].body
    assert starts and 0 not in starts


def test_one_endless_turn_fills_pages_too(engine, agent, monkeypatch):
    monkeypatch.setattr(story, "_MAX_EVENTS_A_STRETCH", 5)
    player = agent()
    player.prompt(ASKED[0])
    for number in range(40):
        player.run(f"pytest tests/test_{number}.py", "1 passed")
    pages = pages_of(engine, player)
    assert len(pages) > 1
    assert re.findall(r"test_(\d+)", "".join(p.body for p in pages)) == list(map(str, range(40)))


def test_a_note_on_the_page_that_fills_up_is_kept_and_so_is_the_story(engine, agent):
    player = talk(agent(), ASKED[:1])
    (first,) = pages_of(engine, player)
    file = engine.wiki.file(first.project, first.path)
    file.write_text(edited := file.read_text() + "\nAsk accounting first.\n")
    assert asked_on(pages_of(engine, talk(player, ASKED[1:]))) == ASKED
    assert file.read_text() == edited


def test_purging_any_part_purges_the_session(sandbox, repo, engine, api, agent):
    player = talk(agent(), ASKED)
    player.end()
    asked = {"params": {"cwd": str(repo)}, "json": {"path": pages_of(engine, player)[1].path}}
    asked["json"]["confirmation"] = api.post("/api/purge", **asked).json()["confirmation"]
    assert api.post("/api/purge", **asked).json()["purged"]
    assert b"whole cents" not in sandbox.stored_bytes()


def test_a_project_with_many_sessions_gets_a_folder_a_month(engine, api, repo, agent, monkeypatch):
    monkeypatch.setattr(page_names, "PAGES_A_FOLDER", 2)
    paths = []
    for _ in range(5):
        player = talk(agent(), ASKED[:1])
        player.end()
        paths += [page.path for page in pages_of(engine, player)]
    month = time.strftime("%Y-%m")
    folders = ["sessions"] * 2 + [f"sessions/{month}"] * 2 + [f"sessions/{month}_2"]
    assert [path.rpartition("/")[0] for path in paths] == folders
    assert len(set(paths)) == 5
    assert engine.recording.handoffs.find()[0].page.startswith(f"handoffs/{month}_2/")
    wanted = {"cwd": str(repo), "q": "cents", "kind": "session"}
    assert {hit["path"] for hit in api.get("/api/search", params=wanted).json()["hits"]} == set(
        paths
    )


def test_a_backlog_of_pages_is_written_in_one_go_while_no_events_come(sandbox, repo, monkeypatch):
    sandbox.folder.prepare()
    write_history(sandbox.folder, [Projects(sandbox.folder).resolve(str(repo), remember=True)], 5)
    monkeypatch.setattr(page_writer, "_TURN_SECONDS", 0)
    monkeypatch.setattr(SpoolWatcher, "start", lambda *arguments: None)
    with Engine(sandbox.folder) as engine:
        engine.recording._pages.catch_up(gives_way=True)
        assert all(session.page for session in engine.recording.sessions())


STEPS = st.sampled_from(
    [
        (events.Prompt, {"text": "Add paging to the export of invoices, fifty rows at a time"}),
        (events.Prompt, {"text": "Why is the export so slow?"}),
        (events.Prompt, {"text": "yes"}),
        (events.Prompt, {"text": "Traceback (most recent call last):\n  File 'a.py'\nKeyError: 1"}),
        (events.Edit, {"paths": ("a.py",)}),
        (events.Edit, {"paths": ("b.py",)}),
        (events.Reply, {"text": "Done. Shall I add an index as well?"}),
        (events.Committed, {"commit": "abc1234", "message": "Add paging"}),
        (events.GitState, {"undone": ("abc1234",)}),
        (events.Inherited, {"handoff": "h", "from_agent": "codex", "prompts": ("Mend it",)}),
    ]
)


@given(st.lists(STEPS, min_size=10, max_size=40))
def test_tasks_found_as_events_come_are_those_found_at_once(steps):
    work = Work()
    for number, (kind, fields) in enumerate(steps):
        work.apply(kind(id=str(number), at=number, **fields))
        as_they_came = [task.turns for task in work.tasks if work.turns]
        assert as_they_came == [task.turns for task in TaskFinder().tasks_of(work.turns)]
