"""The real agents install the plugin with their own commands, and then work with it."""

import json
import os
import subprocess
import sys

import pytest

from ai_memory.storage.data_folder import DataFolder
from tests.rigs.agent_rig.runner import make_demo_project, run_agent
from tests.support.agents import HookPlayer
from tests.support.real_agents import first_request, set_up
from tests.support.sandbox import BIN, NO_SERVER
from tests.support.tools import CHECKOUT, need

PLUGIN = "ai-memory@ai-memory-desktop"
AGENTS = {
    "claude": (
        "claude plugin validate --strict {0} && claude plugin marketplace add {0} && "
        f"claude plugin install {PLUGIN}",
        ["--allowedTools=Bash,mcp__plugin_ai-memory_ai-memory"],
        "plugin_ai-memory_ai-memory",
    ),
    "codex": (
        "codex features enable plugins && codex plugin marketplace add {0} && "
        f"codex plugin add {PLUGIN}",
        None,
        "ai_memory",
    ),
}


def render_marketplace(sandbox):
    marketplace = sandbox.root / "marketplace"
    render = [sys.executable, CHECKOUT / "build/marketplace/render.py", "--owner", "Test"]
    subprocess.run([*render, "--out", marketplace], check=True)
    return marketplace


@pytest.mark.parametrize("agent", AGENTS)
def test_the_plugin_brings_hooks_and_tools(sandbox, agent):
    prefix, node = need("agents"), need("node")
    install, flags, server = AGENTS[agent]
    marketplace, project = render_marketplace(sandbox), sandbox.root / "project"
    make_demo_project(project)

    note = {"path": "notes/plugin.md", "body": "Written through the plugin."}
    result = run_agent(
        *(agent, sandbox.home, project, "Look at the quokka"),
        [{"mcp": "memory_write_page", "server": server, "input": note}, {"text": "Done."}],
        npm_prefix=prefix,
        path=[BIN, node],
        record=False,
        args=flags,
        env={name: value for name, value in sandbox.env.items() if "_MINUTES" in name},
        before=install.format(marketplace),
    )
    assert result.returncode == 0, result.stderr
    (data,) = sandbox.home.glob(".local/share/ai-memory-desktop")
    (page,) = data.glob("wiki/*/*/notes/plugin.md")
    assert note["body"] in page.read_text()
    assert "quokka" in json.dumps([path.read_text() for path in data.glob("journal/**/*.jsonl")])


def test_claude_code_with_the_plugin_and_setup_is_greeted_and_recorded_once(sandbox):
    project = sandbox.root / "project"
    make_demo_project(project)
    # A plugin's hook names no data folder, so `setup` must use the usual one too.
    sandbox.folder = DataFolder(sandbox.home / ".local/share/ai-memory-desktop")
    sandbox.env["AI_MEMORY_DATA_DIR"] = str(sandbox.folder.root)
    options = set_up(sandbox, project, ["claude"])
    HookPlayer(sandbox, project, "codex", env=NO_SERVER).work("Mend the wombat").end()

    result = run_agent(
        *("claude", sandbox.home, project, "Look at the quokka"),
        [{"shell": "echo numbat"}, {"text": "Done."}],
        record=False,
        before=AGENTS["claude"][0].format(render_marketplace(sandbox)),
        **options,
    )
    assert result.returncode == 0, result.stderr
    assert len(os.listdir(sandbox.folder.run / "launchers" / "claude-code")) == 2
    assert first_request(result).count("Mend the wombat") == 1
    sandbox.cli("hook-drain")
    journals = sandbox.folder.journal.rglob("claude-code-*.jsonl")
    kinds = [
        json.loads(line)["kind"] for path in journals for line in path.read_text().splitlines()
    ]
    assert [kinds.count(kind) for kind in ("started", "prompt", "command")] == [1, 1, 1]
    assert "connected twice" in sandbox.cli("doctor", check=False).stdout
