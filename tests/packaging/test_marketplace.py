"""The real agents install the plugin with their own commands, and then work with it."""

import json
import subprocess
import sys

import pytest

from tests.rigs.agent_rig.runner import make_demo_project, run_agent
from tests.support.sandbox import BIN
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


@pytest.mark.parametrize("agent", AGENTS)
def test_the_plugin_brings_hooks_and_tools(sandbox, agent):
    prefix, node = need("agents"), need("node")
    install, flags, server = AGENTS[agent]
    marketplace, project = sandbox.root / "marketplace", sandbox.root / "project"
    render = [sys.executable, CHECKOUT / "build/marketplace/render.py", "--owner", "Test"]
    subprocess.run([*render, "--out", marketplace], check=True)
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
