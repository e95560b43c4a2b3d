"""A real server process."""

import json
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

from ai_memory.api import binding
from ai_memory.client import Client
from tests.support.agents import HookPlayer, context_in, hook_command
from tests.support.sandbox import NO_SERVER, wait_for


def test_of_twenty_sessions_that_start_at_once_with_no_server_one_gets_the_handoff(sandbox):
    repo = sandbox.repo()
    HookPlayer(sandbox, repo, env=NO_SERVER).work("Mend the adder").end()

    def start(number):
        payload = json.dumps({"session_id": f"racer-{number}", "cwd": str(repo)}).encode()
        command = hook_command("--agent", "codex", "--event", "session-start")
        return context_in(subprocess.run(command, input=payload, capture_output=True).stdout)

    with ThreadPoolExecutor(20) as pool:
        greetings = list(pool.map(start, range(20)))
    (winner,) = [number for number, text in enumerate(greetings) if text]
    assert "Mend the adder" in greetings[winner]
    sandbox.stop_server(kill=True)
    (handoff,) = sandbox.json("handoffs", "--all", cwd=repo)["handoffs"]
    assert (handoff["state"], handoff["claimed_by_session"]) == ("claimed", f"codex-racer-{winner}")
    assert sandbox.json("status")["counts"]["sessions"] == 21


def test_the_event_stream_tells_of_capture_and_ends_with_the_server(sandbox):
    repo = sandbox.repo()
    sandbox.serve()
    messages = Client(sandbox.folder.root).events()
    assert next(messages) == {"topic": "hello"}
    HookPlayer(sandbox, repo).work().end()
    seen = []
    while (message := next(messages))["topic"] != "handoff":
        seen += [message["kind"]] if message["topic"] == "event" else []
    assert seen == ["started", "prompt", "command", "edit", "ended"]
    assert (message["state"], message["unfinished"]) == ("open", True)
    sandbox.cli("capture", "pause")
    assert "capture" in (message["topic"] for message in messages)
    assert "has stopped" in sandbox.cli("stop").stdout
    assert "hello" not in [message["topic"] for message in messages]
    assert sandbox.address() == {}


def test_a_server_started_on_demand_exits_when_idle(sandbox):
    sandbox.cli("status", env={"AI_MEMORY_IDLE_EXIT_MINUTES": "0.03"})
    wait_for(lambda: not sandbox.address())
    assert "not running" in sandbox.cli("status", env=NO_SERVER, check=False).stderr


def test_a_spare_server_started_on_demand_does_not_wait_to_take_over(sandbox):
    first = sandbox.serve()
    assert sandbox.cli("serve", "--on-demand").stderr == ""
    assert sandbox.address() == first


def test_a_taken_default_port_gives_way_to_a_free_one(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        monkeypatch.setattr(binding, "DEFAULT_ADDRESS", f"127.0.0.1:{port}")
        listener = binding.listen(binding.ServerSettings())
        listener.local.close()
    assert f"has port {port}" in listener.notes[0]


def test_a_connection_sends_without_waiting_for_acknowledgements():
    with (
        binding.listen(binding.ServerSettings(bind="127.0.0.1:0")).local as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_chosen_port_that_is_taken_is_one_line_with_a_remedy(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = sandbox.cli("serve", "--bind", f"127.0.0.1:{other.getsockname()[1]}", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "--bind" in done.stderr


def test_with_no_keyring_the_token_is_in_an_owner_only_file_and_status_says_so(sandbox):
    sandbox.cli("init")
    token = sandbox.cli("token").stdout.strip()
    assert "no keyring was usable" in sandbox.cli("status").stdout
    assert Client(sandbox.folder.root, token=token).get("/api/status")["token"] == "file"
    assert sandbox.stored_bytes().count(token.encode()) == 1
    for name in (".", "token", "run/server.json"):
        assert not (sandbox.folder.root / name).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_folder_of_a_newer_format_is_refused_untouched(sandbox):
    sandbox.folder.root.mkdir()
    (sandbox.folder.root / "format").write_text("99\n")
    for command in ("serve", "status", "init"):
        assert "Upgrade ai-memory" in sandbox.cli(command, check=False).stderr
    assert [path.name for path in sandbox.folder.root.iterdir()] == ["format"]
