import pytest

from ai_memory.handoffs.introduction import MAX_BYTES
from ai_memory.projects.project import GLOBAL, Project
from ai_memory.workstreams.store import Workstreams
from ai_memory_hooks.capture.spool import session_key
from tests.support.agents import PYTEST_FAILURE, Player
from tests.support.homes import put

SHOP = Project("default", "shop")
pytestmark = pytest.mark.usefixtures("api")


@pytest.fixture
def write(engine):
    return lambda path, body, project=SHOP, **meta: engine.wiki.write(
        project, path, body, author="user", meta=meta
    )


@pytest.fixture
def join(sandbox, engine, repo):
    def player(agent, name="default"):
        store = Workstreams(sandbox.folder)
        made = Player(engine, repo, agent)
        with store.changing(store.open(str(repo), name, may_exist=True, may_create=True).id) as own:
            own.adopted.append(session_key(agent, made.session_id))
        return made

    return player


def test_rules_and_pinned_pages_follow_the_handoff(engine, repo, write):
    assert Player(engine, repo).start() == ""
    write("_rules/money.md", "# Money\n\nCents only.")
    write("notes/ports.md", "Tests use 5433.", pinned=True)
    write("_rules/style.md", "No tabs.", GLOBAL)
    write("notes/plain.md", "Not pinned.")
    write("_rules/old.md", "Expired.", expires_at="2020-01-01")
    write("_rules/theirs.md", "Elsewhere.", Project("default", "other"))
    Player(engine, repo).work().end()
    told = Player(engine, repo).start()
    places = [told.index(text) for text in ("assert -1", "Cents only.", "5433", "No tabs.")]
    assert places == sorted(places)
    assert not [text for text in ("Not pinned", "Expired", "Elsewhere") if text in told]

    write("notes/plain.md", "Pinned now.", pinned=True)
    assert "Pinned now." in Player(engine, repo).start()


def test_many_long_rules_stay_inside_the_budget_and_say_what_is_left_out(engine, repo, write):
    for number in range(80):
        write(f"_rules/{number:02}.md", f"# 规则 {number} {'长' * 30}\n\n" + "必须遵守。\n" * 300)
    Player(engine, repo).work("目标" * 2000).end()
    told = Player(engine, repo).start()
    assert len(told.encode()) <= MAX_BYTES
    assert all(text in told for text in ("assert -1 == 5", "规则 0", "more pages left out"))


def test_a_short_rule_is_whole_beside_a_long_one(engine, repo, write):
    write("_rules/a.md", "A long rule.\n" * 2000)
    write("_rules/b.md", "A short rule.")
    told = Player(engine, repo).start()
    assert "A long rule. […]" in told and "A short rule." in told


def test_the_marker_can_turn_the_briefing_off(engine, repo, write):
    write("_rules/money.md", "Cents only.")
    put(repo / ".ai-memory.toml", "[briefing]\ninject_on_session_start = false\n")
    assert Player(engine, repo).start() == ""


def test_compaction_brings_a_recap_and_a_resume_nothing(engine, repo, write):
    write("_rules/money.md", "Cents only.")
    claude = Player(engine, repo).work("Fix the rounding")
    claude.plan(("Round half even", "pending"))
    told = claude.start("compact")
    facts = ("Fix the rounding", "test_calc.py:5", "Round half even", "Cents only.")
    assert [told.count(fact) for fact in facts] == [1, 1, 1, 1]
    claude.end()
    assert claude.start("resume") == ""


def test_a_resumed_session_hears_once_what_others_did_in_its_workstream(engine, join):
    claude, codex = join("claude-code").work("First goal"), join("codex")
    claude.end()
    assert codex.start().count("First goal") == 1
    codex.prompt("Second goal")
    codex.run("pytest -q", PYTEST_FAILURE.replace("-1", "-2"), 1)
    codex.end()

    told = claude.start("resume")
    assert ("Second goal" in told, "-2 == 5" in told, "First goal" in told) == (True, True, False)
    assert engine.recording.handoffs.find() == []
    claude.prompt("Third goal")
    claude.end()
    join("gemini-cli", "another").ask("A question elsewhere")
    assert "goal" not in (told := claude.start("resume")) and "elsewhere" not in told


def test_a_session_that_quit_without_working_is_told_again(join):
    claude = join("claude-code")
    claude.ask()
    join("codex").ask("Second goal")
    claude.start("resume")
    claude.end()
    assert "Second goal" in claude.start("resume")
