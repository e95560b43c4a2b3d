import json
from datetime import UTC, datetime

import pytest

from ai_memory.projects.project import Project
from ai_memory_hooks.capture.choices import CaptureChoices
from tests.support.agents import MADE_UP_TOKEN, PYTEST_FAILURE, Player

FAILING = {
    "tool_name": "Bash",
    "tool_input": {"command": "pytest -q"},
    "tool_response": {"stdout": f"{MADE_UP_TOKEN}\n{PYTEST_FAILURE}", "exit_code": 1},
}


@pytest.fixture
def post(api, repo):
    def send(event, body=None, route="/hook", **query):
        query = {"event": event, "agent": "claude-code", **query}
        return api.post(
            route, params=query, json={"session_id": "a", "cwd": str(repo), **(body or {})}
        )

    return send


def states(api, repo):
    found = api.get("/api/handoffs", params={"cwd": str(repo), "all": True}).json()["handoffs"]
    return [handoff["state"] for handoff in found]


def test_posted_events_make_a_redacted_handoff_that_is_claimed_once(sandbox, api, repo, post):
    answers = [
        post("SessionStart"),
        post("user-prompt", {"prompt": f"Fix add with {MADE_UP_TOKEN}"}),
        post("pre-tool-use", FAILING),
        post("something-new"),
        post("post_tool_use", FAILING),
        post("session-end"),
    ]
    assert {(answer.status_code, answer.text) for answer in answers} == {(202, "queued")}

    first, second = (
        api.get("/handoff", params={"agent": "codex", "cwd": str(repo), "session_id": session})
        for session in "bc"
    )
    assert first.headers["content-type"].startswith("text/markdown")
    assert "Fix add with" in first.text and "assert -1 == 5" in first.text
    assert "assert -1 == 5" not in second.text
    assert states(api, repo) == ["claimed"]
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()


@pytest.mark.parametrize("query", [{"claim": "0"}, {"handoff": "0"}, {"agent": "zero"}])
def test_a_handoff_is_not_claimed_by_one_who_only_looks_or_cannot_take_it(api, engine, repo, query):
    Player(engine, repo).work().end()
    assert (
        api.get("/handoff", params={"agent": "codex", "cwd": str(repo), **query}).status_code == 200
    )
    assert states(api, repo) == ["open"]


def test_a_client_that_names_no_session_claims_for_the_one_it_just_started(api, engine, repo, post):
    Player(engine, repo).work().end()
    post("session-start")
    assert "pytest -q" in api.get("/handoff", params={"agent": "claude", "cwd": str(repo)}).text
    post("post-tool-use", FAILING)
    assert states(api, repo) == ["closed"]


def test_a_reply_comes_at_the_moment_that_the_agent_reads_it(engine, repo, post):
    Player(engine, repo).work().end()
    events = ["session-start", "user-prompt-submit", "post-tool-use", "post-tool-use"]
    replies = [post(event, route="/hook/reply", agent="grok").json() for event in events]
    assert "pytest -q" in replies.pop(2)["hookSpecificOutput"]["additionalContext"]
    assert replies == [{}, {}, {}]


def test_a_batch_says_what_became_of_each_event(api, engine, repo):
    def item(event, key, body):
        query = f"event={event}&agent=codex&session_id=a&cwd={repo}&ingest_key={key}"
        return {"url": f"http://elsewhere.invalid/hook?{query}", "body": body}

    prompt = item("user-prompt-submit", "k1", {"payload": {"prompt": "Fix add"}})
    batch = [prompt, prompt, item("notification", "k2", {}), item("stop", "k 3", {}), 7]
    answer = api.post("/hook/batch", json=batch).json()
    assert answer["accepted"] == 5
    assert [result["outcome"] for result in answer["results"]] == [
        *("stored", "replayed", "dropped_policy", "dropped_invalid", "dropped_invalid")
    ]
    [session] = engine.recording.sessions()
    assert (session.observations, session.title) == (1, "Fix add")
    assert api.post("/hook/batch", json=[prompt] * 257).status_code == 413


def test_a_folder_on_another_machine_is_placed_by_its_remote(engine, post):
    body = {"cwd": "C:\\code\\shop", "prompt": "Hi", "occurred_at": "2020-01-02T03:04:05Z"}
    post("user-prompt", body, agent="unheard-of", identity="example.invalid/acme/shop")
    [session] = engine.recording.sessions()
    assert (session.agent, session.project) == ("other", Project("default", "acme-shop"))
    assert engine.recording.history(session)[1].at == 1577934245


def test_the_servers_own_policy_holds(sandbox, engine, repo, post):
    CaptureChoices(str(sandbox.folder.root)).set_folder(str(repo), capture=False)
    assert post("user-prompt", {"prompt": "Private"}).status_code == 202
    assert engine.recording.sessions() == []


def test_an_event_from_during_a_pause_is_not_stored_after_it(sandbox, engine, post):
    choices = CaptureChoices(str(sandbox.folder.root))
    choices.pause()
    during = datetime.now(UTC).isoformat()
    choices.resume()
    post("user-prompt", {"prompt": "Private", "occurred_at": during})
    assert engine.recording.sessions() == []


def test_an_off_holds_for_a_client_that_sees_the_repository_elsewhere(sandbox, api, engine, post):
    shop = sandbox.repo("client", remote="https://example.invalid/acme/shop.git")
    Player(engine, shop).work().end()
    engine.recording.catch_up()
    answer = api.post("/api/capture", json={"path": str(shop), "capture": False}).json()
    assert "purge project" in answer["already_recorded"]
    body = {"cwd": "/in-a-container/shop", "prompt": "Private"}
    post("user-prompt", body, identity="example.invalid/acme/shop")
    assert b"Private" not in sandbox.stored_bytes()


def test_a_client_cannot_have_the_server_read_a_transcript(sandbox, post):
    transcript = sandbox.root / "events.jsonl"
    transcript.write_text(json.dumps({"type": "assistant.message", "data": {"content": "Private"}}))
    post("stop", {"transcriptPath": str(transcript)}, agent="copilot-cli")
    assert b"Private" not in sandbox.stored_bytes()
    assert b"events.jsonl" not in sandbox.stored_bytes()


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b'{"cwd": "/a\\u0000"}', b"[" * 100_000])
def test_bad_input_is_refused_with_its_cause(api, content):
    answer = api.post("/hook?event=stop&agent=codex", content=content)
    assert answer.status_code == 400 and answer.json()["remedy"]


@pytest.mark.parametrize("route", ["POST /hook", "POST /hook/batch", "GET /handoff", "GET /brief"])
def test_a_token_is_needed(api, route):
    assert api.request(*route.split(), headers={"Authorization": "Bearer no"}).status_code == 401


def test_the_brief_holds_rules_and_pinned_pages_and_claims_nothing(api, engine, repo):
    Player(engine, repo).work().end()
    assert api.get("/brief", params={"cwd": str(repo)}).text == ""
    project = engine.projects.resolve(str(repo)).project
    engine.wiki.write(project, "_rules/pnpm.md", "Use pnpm.", author="me")
    engine.wiki.write(
        project, "notes/a.md", "Deploy on Monday.", author="me", meta={"pinned": True}
    )
    engine.wiki.write(project, "notes/b.md", "Not this.", author="me")
    text = api.get("/brief", params={"cwd": str(repo)}).text
    assert "Use pnpm." in text and "Deploy on Monday." in text and "Not this." not in text
    assert states(api, repo) == ["open"]
