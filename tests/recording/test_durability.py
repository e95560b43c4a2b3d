import shutil
import time

from markdown_it import MarkdownIt

from ai_memory.engine import Engine
from ai_memory.recording.views import handoff_view, session_view
from ai_memory_hooks.capture.spool import Spool
from tests.support.agents import HookPlayer, Player
from tests.support.sandbox import NO_SERVER


def picture(engine):
    engine.recording.catch_up()
    handoffs = engine.recording.handoffs.find(every_state=True)
    return list(map(session_view, engine.recording.sessions())), list(map(handoff_view, handoffs))


def page_file(engine, player):
    engine.recording.catch_up()
    session = engine.recording.session(player.key)
    return engine.wiki.file(session.project, session.page)


def test_the_journal_alone_gives_the_same_state(sandbox):
    repo = sandbox.repo()
    with Engine(sandbox.folder) as engine:
        Player(engine, repo).work().end()
        Player(engine, repo, "codex").work("Go further").end()
        Player(engine, repo).ask()
        before = picture(engine)
    with Engine(sandbox.folder) as engine:
        assert picture(engine) == before
    shutil.rmtree(sandbox.folder.index)
    with Engine(sandbox.folder) as engine:
        assert picture(engine) == before


def test_a_replayed_spool_and_a_torn_line_lose_and_double_nothing(sandbox):
    agent = HookPlayer(sandbox, sandbox.repo(), env=NO_SERVER).work()
    agent.end()
    copy = shutil.copytree(sandbox.folder.spool, sandbox.root / "copy")
    with Engine(sandbox.folder) as engine:
        engine.recording.catch_up()
    journal = sandbox.folder.journal / f"{agent.key}.jsonl"
    content = journal.read_bytes()
    journal.write_bytes(content[: content.index(b'"kind":"edit"') + 20])
    shutil.copytree(copy, sandbox.folder.spool, dirs_exist_ok=True)
    with Engine(sandbox.folder) as engine:
        (session,), (handoff,) = picture(engine)
        assert (session["observations"], handoff["state"]) == (5, "open")
    assert list(sandbox.folder.spool.iterdir()) == []


def test_a_clock_that_is_set_back_leaves_events_in_order(sandbox, monkeypatch):
    repo, spool = sandbox.repo(), Spool(str(sandbox.folder.root))
    now = time.time()
    for at, text in ((now, "First"), (now - 3600, "Second"), (now - 3599, "Third")):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda at=at: int(at * 1e9))
            record = {"agent": "codex", "session": "one", "cwd": str(repo), "at": at}
            spool.add(record | {"moment": "user-prompt-submit", "text": text})
    with Engine(sandbox.folder) as engine:
        (session,) = engine.recording.sessions()
        assert engine.recording.work(session).prompts == ["First", "Second", "Third"]


def test_an_unreadable_spool_file_is_set_aside_and_counted(engine, api):
    (engine.folder.spool / "1.json").write_text('{"half')
    status = api.get("/api/status").json()
    assert (status["spool"]["waiting"], status["spool"]["set_aside"]) == (0, 1)
    assert (engine.folder.set_aside / "1.json").read_text() == '{"half'


def test_events_wait_in_the_spool_while_the_journal_cannot_be_written(sandbox, engine):
    agent = Player(engine, sandbox.repo())
    agent.start()
    journal = sandbox.folder.journal / f"{agent.key}.jsonl"
    with engine.recording.held():
        moved = journal.rename(sandbox.root / "moved")
        journal.mkdir()
    agent.prompt("Mend the adder")
    agent.edit("calc.py")
    engine.recording.catch_up()
    assert "wait in the spool" in engine.problems()[0].problem
    assert len(list(sandbox.folder.spool.iterdir())) == 2
    with engine.recording.held():
        journal.rmdir()
        moved.rename(journal)
    engine.recording.catch_up()
    assert journal.read_text().count("Mend the adder") == 1
    assert engine.recording.session(agent.key).observations == 3
    assert engine.problems() == []


def test_a_hand_edited_page_is_kept_and_the_story_goes_on_beside_it(sandbox, engine, clock):
    agent = Player(engine, sandbox.repo()).work()
    first = page_file(engine, agent)
    edited = first.read_text() + "\nMy own remark.\n"
    first.write_text(edited)
    clock.skip(minutes=1)
    agent.prompt("Now the subtraction")
    assert "Now the subtraction" in page_file(engine, agent).read_text()
    assert first.read_text() == edited


def test_a_deleted_page_does_not_come_back(sandbox):
    with Engine(sandbox.folder) as engine:
        agent = Player(engine, sandbox.repo()).work()
        agent.end()
        file = page_file(engine, agent)
    file.unlink()
    shutil.rmtree(sandbox.folder.index)
    with Engine(sandbox.folder) as engine:
        engine.recording.catch_up()
        assert not file.exists()


def test_captured_text_stays_text_in_pages(sandbox, engine):
    nasty = "<img src=x> ![a](http://x.invalid/a) [[link]] `\n# big\n```\n---"
    agent = Player(engine, sandbox.repo())
    agent.prompt(nasty)
    agent.run(f"run '{nasty}'", f"error ```\n{nasty}", 1)
    agent.plan((nasty, "pending"))
    agent.reply(nasty)
    agent.end()
    engine.recording.catch_up()
    pages = engine.wiki.recent(engine.wiki.projects(), 10)
    assert len(pages) == 2
    for page in pages:
        html = MarkdownIt().render(page.body)
        assert "&lt;img src=x&gt;" in html
        assert [tag for tag in ("<img", "<a ", "<h1>big", "<hr") if tag in html] == [], page.body
