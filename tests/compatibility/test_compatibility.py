"""What was released keeps working. `format-1/` is a data folder of 0.1.0, `format-2/` of 0.2.0."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ai_memory_hooks
from ai_memory.engine import Engine
from ai_memory.projects.project import Project
from ai_memory.search.query import Query
from ai_memory.storage import credentials
from ai_memory.wiki import history
from ai_memory_hooks.capture.choices import CaptureChoices
from tests.compatibility.surface import released, surface
from tests.support.agents import context_in
from tests.support.served import client_for, rpc

SHOP = Project("default", "acme-shop")


def test_all_that_was_released_is_still_offered():
    assert sorted(released() - surface()) == []


def test_the_snapshot_has_all_that_is_offered():
    assert sorted(surface() - released()) == [], "run `python -m tests.compatibility.surface`"


def test_the_commands_that_0_1_0_put_in_agents_settings_still_work(sandbox, repo):
    def run(program, *arguments, given):
        start = f"from ai_memory_hooks.{program} import main;sys.exit(main(sys.argv[2:]))"
        command = [
            sys.executable,
            "-I",
            "-S",
            "-c",
            f"import sys;sys.path.append(sys.argv[1]);{start}",
        ]
        command += [Path(ai_memory_hooks.__file__).parents[1], *arguments]
        command += ["--data-dir", sandbox.folder.root]
        env = {name: value for name, value in sandbox.env.items() if "DATA_DIR" not in name}
        line = json.dumps(given) + "\n"
        return subprocess.check_output(command, input=line, text=True, cwd=repo, env=env)

    def hook(agent, event, **fields):
        payload = {"session_id": agent, "cwd": str(repo), **fields}
        return run("hook", "--agent", agent, "--event", event, given=payload)

    hook("claude-code", "user-prompt-submit", prompt="Mend the adder")
    hook("claude-code", "post-tool-use", tool_name="Edit", tool_input={"file_path": "calc.py"})
    hook("claude-code", "session-end")
    assert "Mend the adder" in context_in(hook("codex", "session-start", source="startup"))
    call = rpc("tools/call", name="memory_query", arguments={"query": "adder"})
    assert "mend-the-adder" in run("bridge", "--agent", "claude-code", given=call)


@pytest.fixture
def old_engine(sandbox, request):
    """Git cannot hold a repository inside a repository, so the wiki is kept as a fast-export."""
    stored = Path(__file__).with_name(request.param)
    shutil.copytree(stored, sandbox.folder.root)
    wiki, export = sandbox.folder.wiki, sandbox.folder.root / "wiki.fast-export"
    sandbox.git(sandbox.root, "init", "-qb", "main", wiki)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=wiki, input=export.read_bytes(), check=True
    )
    sandbox.git(wiki, "reset", "-q", "--hard")
    export.unlink()
    written_at = float((stored / "written-at").read_text())
    with Engine(sandbox.folder, lambda: written_at) as engine:
        engine.recording.catch_up()
        yield engine


@pytest.mark.parametrize("old_engine", ["format-1"], indirect=True)
def test_a_data_folder_of_format_1_opens_whole(old_engine):
    engine = old_engine
    handoffs = engine.recording.handoffs.find(every_state=True)
    assert [(h.from_agent, h.state, h.project) for h in handoffs] == [
        ("codex", "open", SHOP),
        ("claude-code", "closed", SHOP),
    ]
    text = engine.recording.handoffs.detail(handoffs[0].id)["text"]
    for part in ("Mend the adder", "keep the signature", "assert -1 == 5", "Update the changelog"):
        assert part in text
    # The last session's events were still in the spool.
    assert sorted((s.agent, s.observations) for s in engine.recording.sessions()) == [
        ("claude-code", 8),
        ("codex", 4),
        ("gemini-cli", 1),
    ]
    assert (
        engine.wiki.read(SHOP, "decisions/database.md").body.strip() == "Use Postgres, größe 缓存."
    )
    assert len(history.revisions(engine.wiki, SHOP, "decisions/database.md")) == 2
    assert engine.search.search(Query(text="缓存"))[0].path == "decisions/database.md"
    assert CaptureChoices(str(engine.folder.root)).folders["/home/dev/client"]["capture"] is False
    assert engine.projects.checkouts() == {"/home/dev/shop": SHOP}
    with client_for(engine) as api:
        access = api.app.state.access
        assert access.user_with(credentials.digest("a key for tests")) == "member"
        assert access.users.access_to(SHOP).grants == {"member": "read"}
    assert engine.problems() == []


@pytest.mark.parametrize("old_engine", ["format-2"], indirect=True)
def test_a_data_folder_of_format_2_opens_whole(old_engine):
    engine = old_engine
    handoff = next(h for h in engine.recording.handoffs.find() if h.from_agent == "claude-code")
    text = engine.recording.handoffs.detail(handoff.id)["text"]
    for part in (
        "keep the signature",
        "a sign was lost",
        "whole cents only",
        "Describe the prices",
    ):
        assert part in text
    session = engine.recording.session("one")
    first, second = (engine.wiki.read(SHOP, path).body for path in session.pages)
    assert "Add a guide" in first and "Run them" in second
    assert engine.recording.session("two").title == "What is left?"  # It was still in the spool.
    assert engine.search.search(Query(text="Postgres"))[0].path == "decisions/database.md"
    assert CaptureChoices(str(engine.folder.root)).folders["/home/dev/client"]["capture"] is False
    assert engine.projects.checkouts() == {"/home/dev/shop": SHOP}
    assert engine.problems() == []
