"""What an agent says during a turn, read from its transcript as that grows."""

import json
import time
from datetime import UTC, datetime

import pytest

from ai_memory.engine import Engine
from ai_memory_hooks.capture.choices import CaptureChoices
from tests.support.agents import MADE_UP_TOKEN, Player, section

FINDING = "The cache key leaves out the locale."
REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you "
    "how to proceed, the user said:\ndon't check this in"
)
MESSAGES = {
    "claude-code": lambda text: {
        "type": "assistant",
        "message": {"content": [{"type": "text", "text": text}]},
    },
    "codex": lambda text: {
        "type": "event_msg",
        "payload": {
            "type": "item_completed",
            "item": {"type": "AgentMessage", "content": [{"text": text}]},
        },
    },
    "gemini-cli": lambda text: {"type": "gemini", "id": text, "content": text},
    "qwen-code": lambda text: {"type": "assistant", "message": {"parts": [{"text": text}]}},
    "pi": lambda text: {
        "type": "message",
        "message": {"role": "assistant", "content": [{"type": "text", "text": text}]},
    },
}


@pytest.fixture
def transcript(sandbox):
    return sandbox.home / "transcript.jsonl"


@pytest.fixture
def write(transcript):
    def append(record):
        now = datetime.now(UTC).isoformat()
        line = record if isinstance(record, str) else json.dumps({"timestamp": now} | record) + "\n"
        with transcript.open("a", encoding="utf-8") as file:
            file.write(line)

    return append


@pytest.fixture
def say(write):
    return lambda text, **more: write(MESSAGES["claude-code"](text) | more)


@pytest.fixture
def claude(started, transcript):
    player = started(transcript_path=str(transcript))
    player.prompt("Why is the menu in French for everyone?")
    return player


@pytest.mark.parametrize("name", MESSAGES)
def test_a_turn_that_is_cut_short_keeps_its_words(started, agent, clock, transcript, write, name):
    first = started(name, transcript_path=str(transcript))
    first.prompt("Mend the menu")
    write(MESSAGES[name](FINDING))
    first.edit("cache.py")
    write(MESSAGES[name]("Next I will clear the old entries."))
    clock.skip(minutes=30)
    words = section(agent("copilot-cli").start(), "The agent's latest words")
    assert words.endswith(f"\n- {FINDING}\n- Next I will clear the old entries.")


def test_a_session_that_looks_alive_is_shown_with_its_last_words(claude, say, agent):
    say(FINDING)
    assert FINDING in agent("codex").start()


@pytest.mark.parametrize("is_written_late", [False, True])
def test_a_closing_message_is_kept_once(engine, claude, say, is_written_late):
    steps = [lambda: say(FINDING), lambda: claude.reply(FINDING)]
    for step in reversed(steps) if is_written_late else steps:
        step()
    claude.prompt("Mend it")
    history = engine.recording.history(engine.recording.session(claude.key))
    assert [event.kind for event in history if getattr(event, "text", "") == FINDING] == ["reply"]


def test_a_refusal_is_kept_with_its_reason(claude, write, handed_on):
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "git add notes"}}
    write({"type": "assistant", "message": {"content": [call]}})
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": REFUSAL}
    write({"type": "user", "message": {"content": [result]}})
    told = handed_on(claude)
    assert "- Refused `git add notes`: don't check this in" in told
    assert "still fail" not in told


def test_what_is_typed_to_pi_during_a_turn_is_kept_once(engine, started, transcript, write):
    pi = started("pi", transcript_path=str(transcript))
    for text, is_heard in (
        ("Mend the menu", True),
        ("Leave the CSS alone", False),
        ("Hurry", True),
    ):
        if is_heard:
            pi.prompt(text)
        write({"type": "message", "message": {"role": "user", "content": text}})
        pi.run("sleep 60")
    prompts = engine.recording.work(engine.recording.session(pi.key)).prompts
    assert prompts == ["Mend the menu", "Leave the CSS alone", "Hurry"]


def test_a_summary_is_kept_without_the_code_that_it_quotes(sandbox, claude, handed_on):
    summary = f"<analysis>Draft</analysis><summary>{FINDING}\n```py\nQUOTED = 1\n```</summary>"
    claude.send("PostCompact", compact_summary=summary)
    assert f"last compaction:\n> {FINDING}" in handed_on(claude)
    assert b"QUOTED" not in sandbox.stored_bytes()


def test_words_are_redacted(sandbox, claude, say, handed_on):
    say(f"It works with {MADE_UP_TOKEN} only.")
    assert "It works with [REDACTED] only." in handed_on(claude)
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()


@pytest.mark.parametrize("how", ["pause", "off"])
@pytest.mark.parametrize("stated_time", [{}, {"timestamp": "2020-01-01T00:00:00Z"}])
def test_nothing_is_read_for_a_time_without_capture(
    sandbox, repo, claude, say, handed_on, commit, how, stated_time
):
    choices = CaptureChoices(str(sandbox.folder.root))
    choices.pause() if how == "pause" else choices.set_folder(str(repo), capture=False)
    say("Said in confidence.", **stated_time)
    claude.edit("calc.py")
    commit(claude, "Written in confidence")
    choices.resume() if how == "pause" else choices.set_folder(str(repo), capture=True)
    claude.run("git status")
    claude.send("PostCompact", compact_summary="It was said in confidence.")
    say(FINDING)
    assert FINDING in handed_on(claude)
    assert b"in confidence" not in sandbox.stored_bytes()


def test_nothing_is_read_of_what_was_said_in_a_folder_that_is_off(sandbox, claude, say, handed_on):
    client = sandbox.repo("client")
    CaptureChoices(str(sandbox.folder.root)).set_folder(str(client), capture=False)
    say("Said in confidence.", cwd=str(client))
    say(FINDING)
    assert FINDING in handed_on(claude)
    assert b"in confidence" not in sandbox.stored_bytes()


def test_nothing_is_read_from_between_an_end_and_a_resume(sandbox, engine, claude, say, handed_on):
    claude.end()
    say("Said while no hook was installed.")
    claude.start("resume")
    claude.prompt("Mend it")
    say(FINDING)
    assert FINDING in handed_on(claude)
    assert b"no hook" not in sandbox.stored_bytes()


@pytest.mark.parametrize(
    "junk",
    [
        '{"type": "assistant", "mess\n',
        '{"type": "assistant", "message": 7}\n[1]\n"text"\n',
        '{"type": "from-the-future"}\n',
        "[" * 100_000 + "\n",
        "x" * 3_000_000 + "\n",
    ],
    ids=["cut", "misshapen", "unknown", "deep", "long"],
)
def test_a_line_that_cannot_be_read_costs_only_itself(engine, claude, write, say, handed_on, junk):
    write(junk)
    say(FINDING)
    claude.edit("cache.py")
    write('{"type": "assistant", "message": {"con')
    told = handed_on(claude)
    assert FINDING in told and "cache.py" in told
    assert not engine.folder.set_aside.exists()


@pytest.mark.parametrize("fate", ["deleted", "emptied", "a folder"])
def test_a_lost_transcript_costs_only_its_words(engine, claude, say, transcript, handed_on, fate):
    say(FINDING)
    claude.edit("cache.py")
    transcript.write_text("") if fate == "emptied" else transcript.unlink()
    if fate == "a folder":
        transcript.mkdir()
    assert "cache.py" in handed_on(claude)
    assert engine.problems() == []


def test_reading_goes_on_from_where_an_earlier_server_stopped(sandbox, repo, transcript, say):
    fields = {"session_id": "one", "transcript_path": str(transcript)}
    with Engine(sandbox.folder, time.time) as engine:
        Player(engine, repo, **fields).work()
        say("First, the loader is not at fault.")
        Player(engine, repo, **fields).edit("cache.py")
    say(FINDING)
    with Engine(sandbox.folder, time.time) as engine:
        Player(engine, repo, **fields).end()
        told = Player(engine, repo, "codex").start()
    assert (told.count("loader is not at fault"), told.count(FINDING)) == (1, 1)
