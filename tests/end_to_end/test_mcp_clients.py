"""Other people's MCP clients: the SDK's, the Inspector, and real agents after a plain `setup`."""

import asyncio
import json
import os
import subprocess

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.rigs.agent_rig.runner import run_agent
from tests.support.real_agents import set_up
from tests.support.sandbox import BIN
from tests.support.served import answer_in
from tests.support.tools import need


@pytest.fixture
def repo(sandbox):
    repo = sandbox.repo()
    sandbox.serve()
    sandbox.cli("write-page", "--path", "retry.md", "--body", "Webhooks back off.", cwd=repo)
    return repo


def test_the_sdk_client_over_both_transports_and_protocol_eras(sandbox, repo):
    async def use(transport, mode):
        async with Client(transport, mode=mode) as client:
            assert "memory_query" in [tool.name for tool in (await client.list_tools()).tools]
            result = await client.call_tool("memory_query", {"query": "webhook"})
            assert json.loads(result.content[0].text)["hits"][0]["path"] == "retry.md"
            return client.protocol_version

    async def use_all():
        bridge = StdioServerParameters(
            command=str(BIN / "ai-memory"), args=["mcp-bridge"], env=sandbox.env, cwd=repo
        )
        address = sandbox.address()
        headers = {"Authorization": f"Bearer {address['key']}"}
        async with httpx2.AsyncClient(headers=headers) as http:
            url = f"{address['url']}/mcp?project=shop"
            return [
                await use(transport, mode)
                for mode in ("auto", "legacy")
                for transport in (bridge, streamable_http_client(url, http_client=http))
            ]

    versions = asyncio.run(use_all())
    assert versions[0] == versions[1] > versions[2] == versions[3]


@pytest.mark.thorough
def test_the_inspector(sandbox, repo):
    inspector = need("inspector")
    env = sandbox.env | {"PATH": f"{need('node')}{os.pathsep}{sandbox.env['PATH']}"}

    def inspect(*args):
        done = subprocess.run(
            [inspector, "--cli", *args], cwd=repo, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    bridge = (BIN / "ai-memory", "mcp-bridge", "-e", f"AI_MEMORY_DATA_DIR={sandbox.folder.root}")
    listed = inspect(*bridge, "--method", "tools/list")
    assert "memory_handoff_accept" in [tool["name"] for tool in listed["tools"]]
    call = ("--method", "tools/call", "--tool-name", "memory_query", "--tool-arg", "query=webhook")
    assert answer_in(inspect(*bridge, *call))["hits"][0]["path"] == "retry.md"


def test_claude_code_writes_and_codex_reads(sandbox):
    repo = sandbox.repo()
    options = set_up(sandbox, repo, ["claude", "codex"]) | {"record": False}

    def run(agent, server, *calls, **more):
        script = [{"mcp": tool, "server": server, "input": given} for tool, given in calls]
        result = run_agent(agent, sandbox.home, repo, "Go on", script, **options, **more)
        assert result.returncode == 0, result.stderr
        return result

    page = {"path": "gotchas/retry.md", "body": "Webhooks give up after 缓存 nine tries."}
    run(
        "claude",
        "ai-memory",
        ("memory_write_page", page),
        ("memory_handoff_begin", {"summary": "Cap the backoff next."}),
        args=["--allowedTools=mcp__ai-memory", "--permission-mode=default"],
    )
    codex = run(
        "codex",
        "ai_memory",
        ("memory_query", {"query": "webhook"}),
        ("memory_handoff_accept", {}),
        ("memory_write_page", page | {"body": "Ten tries."}),
    )
    assert codex.model_saw("after 缓存 nine tries")

    revisions = sandbox.json("history", "--path", page["path"], cwd=repo)["revisions"]
    assert [each["author"] for each in revisions] == ["codex", "claude-code"]
    handoffs = sandbox.json("handoffs", "--all", cwd=repo)["handoffs"]
    (left,) = [each for each in handoffs if each["from_agent"] == "claude-code"]
    assert (left["closed_by"], left["claimed_by"]) == ("take-up", "codex")
    # Both calls were matched to the sessions that the hooks had recorded.
    assert sandbox.json("status")["counts"]["sessions"] == 2
