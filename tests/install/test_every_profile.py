"""What must hold for each profile, whatever its files look like."""

import json
import subprocess

import pytest

from ai_memory_hooks.agents import ALIASES, all_agents, find_agent
from ai_memory_hooks.agents.wiring import Hooks
from ai_memory_hooks.install import connect, documents, places
from ai_memory_hooks.install.choices import Choices, Form
from tests.support.homes import install, put, snapshot, uninstall
from tests.support.hook_events import spooled

AGENTS = [agent for agent in all_agents() if agent.hooks or agent.mcp]
each_agent = pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.id)
STARTS = {
    ".json": '// keep me\n{\n\t"theme": "größe", /* and me */\n}\n',
    ".toml": '# keep me\ntheme = "größe" # and me\n',
    ".yaml": "# keep me\ntheme:   'größe' # and me\n",
}


@pytest.fixture(autouse=True)
def project(sandbox, monkeypatch):
    """Some agents have settings only in a project, and Kiro has hooks only in a custom agent."""
    put(sandbox.home / ".kiro/agents/mine.json", '{"name": "mine"}')
    (sandbox.home / "shop").mkdir()
    monkeypatch.chdir(sandbox.home / "shop")


def add_other_tools(agent):
    """Give the agent settings as a user has them, and return where the others' entries are."""
    entries = []
    if isinstance(hooks := agent.hooks, Hooks):
        where = hooks.at if hooks.one_list else (*hooks.at, next(iter(agent.events)))
        entries.append((hooks.place, (*where, 0)))
    if agent.mcp:
        entries.append((agent.mcp.place, (*agent.mcp.at, "mine")))
    located = [(places.locate(agent, place)[0], keys) for place, keys in entries]
    for path, _ in located:
        put(path, STARTS[path.suffix].replace("\n", "\r\n"))
    for path, keys in located:
        document = documents.parse(path, path.read_bytes())
        document.set(keys, {"command": "echo mine"})
        path.write_bytes(document.to_bytes())
    return located


def test_the_catalog_is_covered():
    assert sum(bool(agent.hooks) for agent in AGENTS) >= 28
    names = [name for agent_id, aliases in ALIASES.items() for name in (agent_id, *aliases)]
    assert len(set(names)) == len(names)
    assert [agent.id for agent in all_agents()] == list(ALIASES)


@each_agent
@pytest.mark.parametrize("has_settings", [False, True], ids=["fresh", "used"])
def test_install_is_idempotent_and_uninstall_gives_back_the_same_bytes(
    sandbox, agent, has_settings
):
    others = add_other_tools(agent) if has_settings else []
    before = snapshot(sandbox.home)

    install(sandbox, agent.id)
    installed = snapshot(sandbox.root)
    assert connect.installed_parts(agent, "hooks" if agent.hooks else "mcp", sandbox.folder.root)
    for path, keys in others:
        content = path.read_bytes()
        assert documents.parse(path, content).get(keys) == {"command": "echo mine"}
        assert b"keep me" in content and b"and me" in content
        assert content.count(b"\n") == content.count(b"\r\n")

    assert install(sandbox, agent.id).changes == []
    assert snapshot(sandbox.root) == installed

    uninstall(sandbox, agent.id)
    assert snapshot(sandbox.home) == before


@pytest.mark.parametrize("form", Form)
def test_all_agents_at_once_in_each_form(sandbox, form):
    before = snapshot(sandbox.home)
    ids = [agent.id for agent in AGENTS if not agent.variant_of]
    install(sandbox, *ids, choices=Choices(form=form))
    assert install(sandbox, *ids).changes == []
    uninstall(sandbox, *ids)
    assert snapshot(sandbox.home) == before


def test_connecting_one_agent_makes_no_other_look_present(sandbox):
    def detected():
        return {agent.id for agent in AGENTS if connect.is_detected(agent)}

    before = detected()
    for agent in AGENTS:
        install(sandbox, agent.id)
        # Antigravity lives inside Gemini's folder.
        assert detected() - before <= {agent.id, agent.variant_of, "gemini-cli"}
        uninstall(sandbox, agent.id)


@pytest.mark.parametrize("agent", [a for a in AGENTS if a.hooks], ids=lambda agent: agent.id)
def test_each_rendered_command_runs_and_its_event_is_stored(sandbox, agent, monkeypatch):
    monkeypatch.setenv("AI_MEMORY_NO_AUTOSTART", "1")
    monkeypatch.delenv("AI_MEMORY_DATA_DIR")
    install(sandbox, agent.id)
    parts = connect.installed_parts(agent, "hooks", sandbox.folder.root)
    payload = json.dumps({"session_id": "s1", "cwd": str(sandbox.home / "shop")})
    for command in (command for part in parts for command in part.installed_commands()):
        done = subprocess.run(
            command, shell=isinstance(command, str), input=payload, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout.strip(), done.stderr) == (0, agent.reply.empty, "")
    stored = [(each["agent"], each["session"], each["moment"]) for each in spooled(sandbox)]
    recorded_as = find_agent(agent.variant_of or agent.id).id
    assert sorted(stored) == sorted((recorded_as, "s1", moment) for moment in agent.events.values())
