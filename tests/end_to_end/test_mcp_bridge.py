import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

import ai_memory_hooks
from ai_memory.client import stop_server
from ai_memory_hooks.bridge import HANDSHAKE_FILE
from tests.support import mcp_handshake
from tests.support.sandbox import NO_SERVER, wait_for
from tests.support.served import answer_in, rpc

# With nothing but the standard library, as `setup` installs it.
BRIDGE = [
    *(sys.executable, "-I", "-S", "-c"),
    "import sys;sys.path.append(sys.argv[1]);"
    "from ai_memory_hooks.bridge import main;sys.exit(main(sys.argv[2:]))",
    str(Path(ai_memory_hooks.__file__).parents[1]),
]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}


def ask(bridge, message):
    print(
        message if isinstance(message, str) else json.dumps(message), file=bridge.stdin, flush=True
    )
    return json.loads(bridge.stdout.readline())


def test_it_starts_a_server_and_outlasts_it(sandbox):
    repo = sandbox.repo("a b&c 项目")
    rust_flags = ["--no-session-id", "--server-url", "http://127.0.0.1:49374/mcp?flavor=bedrock"]
    with subprocess.Popen([*BRIDGE, *rust_flags], cwd=repo, env=sandbox.env, **PIPES) as bridge:
        write = {"path": "a.md", "body": "größe 缓存 ✓"}
        ask(bridge, rpc("tools/call", name="memory_write_page", arguments=write))
        assert ask(bridge, "not json")["error"]["code"] == -32700
        assert ask(bridge, {"id": "x", "method": 5})["id"] == "x"
        stop_server(sandbox.folder.root)
        read = ask(bridge, rpc("tools/call", name="memory_read_page", arguments={"path": "a"}))
    answer = answer_in(read["result"])
    assert (answer["body"], answer["scope"]["project"]) == ("größe 缓存 ✓\n", "a b&c 项目")
    assert bridge.returncode == 0


def test_the_recorded_handshake_is_the_servers():
    recorded = json.loads(Path(HANDSHAKE_FILE).read_bytes())
    assert recorded == mcp_handshake.current(), "run `python -m tests.support.mcp_handshake`"


def test_the_handshake_needs_no_server_and_a_call_says_that_it_does(sandbox):
    lines = [
        rpc("initialize", 1, protocolVersion="2025-03-26"),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        rpc("tools/list", 2),
        rpc("tools/call", 3, name="memory_status"),
    ]
    stdin = "\n".join(map(json.dumps, lines))
    done = sandbox.cli("mcp-bridge", stdin=stdin, env=NO_SERVER)
    opened, listed, called = map(json.loads, done.stdout.splitlines())
    assert opened["result"]["protocolVersion"] == "2025-03-26"
    assert listed["result"]["tools"][0]["name"] == "memory_query"
    assert "not running" in called["error"]["message"]


def test_another_server_is_never_swapped_for_the_local_one(sandbox):
    done = sandbox.cli("mcp-bridge", "--server-url", "https://memory.invalid/mcp", check=False)
    assert done.returncode == 2 and "--server-url" in done.stderr


def test_no_bridge_outlives_its_agent(sandbox):
    # This test keeps stdin open, as another child of the agent might.
    stdin, held_open = os.pipe()
    parent = [
        sys.executable,
        "-I",
        "-S",
        "-c",
        "import subprocess,sys;subprocess.run(sys.argv[1:])",
    ]
    agents = [subprocess.Popen([*parent, *BRIDGE], stdin=stdin, env=sandbox.env) for _ in range(20)]

    def is_running(bridge):
        with contextlib.suppress(psutil.NoSuchProcess):
            return bridge.status() != psutil.STATUS_ZOMBIE

    try:
        bridges = [wait_for(psutil.Process(agent.pid).children)[0] for agent in agents]
        wait_for(lambda: all(bridge.num_threads() > 1 for bridge in bridges))
        for agent in agents:
            agent.kill()
            agent.wait()
        wait_for(lambda: not any(map(is_running, bridges)))
    finally:
        os.close(stdin)
        os.close(held_open)
