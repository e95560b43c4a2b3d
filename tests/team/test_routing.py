import pytest

from ai_memory.projects.routing import Routing, TeamServer
from tests.support.agents import Player


@pytest.fixture
def servers(sandbox):
    sandbox.folder.prepare()
    known = Routing(sandbox.folder)
    known.add(TeamServer("team", "http://127.0.0.1:1", is_default=True), "key")
    return known


def test_a_folder_never_falls_to_another_server(sandbox, servers):
    repo = str(sandbox.repo())
    assert [servers.route(asked, repo) for asked in ("", "Local", "other")] == ["team", "", "other"]
    servers.add(TeamServer("client", "http://127.0.0.1:2", folders=[repo]), "key")
    assert servers.route("team", repo) == "client"
    servers.add(TeamServer("client", "http://127.0.0.1:2"), "a new key")
    assert servers.route("", repo) == "client"
    servers.remove("client")
    assert servers.route("", repo) == "client"
    servers.remove("client")
    assert servers.route("", repo) == "team"


def test_work_in_a_local_repository_stays_out_of_a_routed_session(sandbox, servers, engine):
    local = sandbox.repo("diary")
    (local / ".ai-memory.toml").write_text('server = "local"')
    agent = Player(engine, sandbox.repo()).work()
    agent.cwd = local
    agent.run("make zanzibar", "error: zanzibar", 2)
    assert engine.recording.session(agent.key).server == "team"
    assert b"zanzibar" not in (sandbox.folder.journal / f"{agent.key}.jsonl").read_bytes()
