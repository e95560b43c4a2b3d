"""Real servers: one for the team, and one in each person's home."""

import contextlib
import json
import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from ai_memory.client import Client
from ai_memory_hooks.capture.spool import Spool
from tests.support.agents import HookPlayer
from tests.support.sandbox import wait_for

ESSENTIALS = ("`pytest -q`", "assert -1 == 5", "Changed: `calc.py`")


def handoffs(person, *args):
    return person.json("handoffs", *args, cwd=person.checkout)["handoffs"]


def prompts_on(server):
    lines = (
        line for file in server.folder.journal.iterdir() for line in file.read_text().splitlines()
    )
    return [
        json.loads(line)["text"]
        for line in lines
        if line.startswith('{"kind":"prompt"') and line.endswith("}")
    ]


def test_a_shared_handoff_is_continued_and_a_private_one_never_shows(team):
    team.serve()
    ann, ben = team.join("ann"), team.join("ben")
    HookPlayer(ann, ann.checkout, session_id="s").work("Keep the zanzibar plan quiet", "a.py").end()
    (private,) = handoffs(ann)
    assert (private["user"], private["worktree"]) == ("ann", str(ann.checkout))
    assert ann.json("search", "zanzibar", cwd=ann.checkout)["hits"]
    assert HookPlayer(ben, ben.checkout, session_id="s").ask() == ""
    assert ben.json("search", "zanzibar", "--global", cwd=ben.checkout)["hits"] == []
    assert ben.cli("handoffs", "show", private["id"], check=False).returncode == 1

    ann.cli("handoffs", "dismiss", private["id"])
    HookPlayer(ann, ann.checkout).work("Mend the adder").end()
    (shared,) = handoffs(ann)
    ann.cli("handoffs", "share", shared["id"], "--to", "ben")
    tray = Client(ben.folder.root)
    wait_for(lambda: shared["id"] in [view["id"] for view in tray.get("/api/handoffs")["handoffs"]])
    codex = HookPlayer(ben, ben.checkout, "codex")
    text = codex.start()
    wanted = (*ESSENTIALS, "ann's Claude Code", "> Mend the adder", "on another machine")
    assert [part for part in wanted if part not in text] == []
    codex.edit("calc.py")
    codex.end()
    ben.cli("hook-drain")
    taken = ann.json("handoffs", "show", shared["id"])
    assert (taken["state"], taken["claimed_by"], taken["claimed_by_user"]) == (
        "closed",
        "codex",
        "ben",
    )

    ann.cli(
        "write-page", "--path", "notes/db.md", "--body", "-", stdin="Use Postgres", cwd=ann.checkout
    )
    found = json.loads(
        ben.cli("call", "memory_query", '{"query": "postgres"}', cwd=ben.checkout).stdout
    )
    assert (found["scope"]["project"], found["hits"][0]["path"]) == ("acme-shop", "notes/db.md")
    assert b"zanzibar" not in ben.stored_bytes()
    assert list(ann.folder.wiki.rglob("*.md")) == []


def test_one_person_continues_on_a_second_machine_set_up_by_variables(team):
    team.serve()
    laptop, desktop = team.join("ann"), team.person("desktop")
    desktop.env |= {"AI_MEMORY_SERVER_URL": team.url + "/", "AI_MEMORY_AUTH_TOKEN": laptop.key}
    HookPlayer(laptop, laptop.checkout).work("Mend the adder").end()
    laptop.cli("hook-drain")
    assert "> Mend the adder" in HookPlayer(desktop, desktop.checkout, "codex").start()


def test_events_wait_while_offline_and_never_go_anywhere_else(team):
    team.serve()
    ann = team.join("ann")
    elsewhere = ann.repo("client")
    (elsewhere / ".ai-memory.toml").write_text('server = "Unknown"')
    team.server.stop_server()
    HookPlayer(ann, ann.checkout).work("Mend the adder").end()
    HookPlayer(ann, elsewhere).work("Not for the team").end()
    assert HookPlayer(ann, ann.checkout, "codex").start() == ""
    assert "cannot be reached" in ann.cli("search", "adder", cwd=ann.checkout, check=False).stderr
    assert {s["name"]: s["backlog"] for s in ann.json("status")["servers"]} == {
        "team": 6,
        "unknown": 5,
    }
    ann.stop_server(kill=True)
    team.serve()
    wait_for(lambda: ann.json("server", "list")["servers"][0]["backlog"] == 0)
    assert prompts_on(team.server) == ["Mend the adder"]
    wait_for(lambda: "No server is known as 'unknown'" in ann.cli("status").stdout)
    assert list(ann.folder.wiki.rglob("*.md")) == []


class FaultyLine:
    """Carries bytes between two loopback ports, and calls `fault` in the middle of batches."""

    def __init__(self, port):
        self._port, self.faults = port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near = self._listener.accept()[0]
            try:
                far = socket.create_connection(("127.0.0.1", self._port))
            except OSError:
                near.close()
                continue
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        try:
            while data := source.recv(65536):
                if self.faults and self.faults[0][0] in data:
                    sink.sendall(data[: len(data) // 2] if b'"kind"' in data else b"")
                    self.faults.pop(0)[1]()
                    break
                sink.sendall(data)
        except OSError:
            pass
        for end in (source, sink):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def test_each_event_is_stored_once_through_cuts_and_kills(team):
    team.serve()
    line = FaultyLine(team.port)
    ann = team.join("ann", url=line.url)
    texts = [f"prompt {number}" for number in range(1600)]
    record = {
        "agent": "codex",
        "session": "s",
        "moment": "user-prompt-submit",
        "cwd": str(ann.checkout),
    }
    for text in texts:
        Spool(str(ann.folder.root)).add(record | {"text": text})

    def restart_team_server():
        team.server.stop_server(kill=True)
        team.serve()

    line.faults += [
        (b'"kind"', lambda: None),  # Half of a request.
        (b'"stored"', lambda: None),  # A batch that is stored, and never acknowledged.
        (b'"stored":500', restart_team_server),
        (b'"stored":500', lambda: ann.stop_server(kill=True)),
    ]
    wait_for(lambda: ann.cli("hook-drain", check=False).returncode == 0, 120)
    assert line.faults == []
    assert prompts_on(team.server) == texts


def test_of_fifty_clients_racing_for_one_handoff_one_wins(team):
    team.serve()
    ann = team.join("ann")
    HookPlayer(ann, ann.checkout).work().end()
    (handoff,) = handoffs(ann)
    ann.cli("handoffs", "share", handoff["id"])
    owner = Client(team.server.folder.root, token=team.server.cli("token").stdout.strip())
    keys = [owner.post("/api/admin/users", {"name": f"u{number}"})["key"] for number in range(50)]
    ready = threading.Barrier(len(keys))

    def claim(key):
        with httpx.Client(
            headers={"Authorization": f"Bearer {key}"}, verify=False, timeout=60
        ) as http:
            ready.wait()
            return http.post(f"{team.url}/api/handoffs/{handoff['id']}/claim").status_code

    with ThreadPoolExecutor(len(keys)) as pool:
        statuses = list(pool.map(claim, keys))
    assert sorted(statuses) == [200] + [409] * 49
    assert handoffs(ann, "--all")[0]["claimed_by"] == f"u{statuses.index(200)}"


def test_a_start_hook_is_answered_although_the_team_server_never_does(team):
    ann = team.person("ann")
    with socket.create_server(("127.0.0.1", team.port)):
        ann.env |= {"AI_MEMORY_SERVER_URL": team.url, "AI_MEMORY_AUTH_TOKEN": "key"}
        ann.serve()
        impatient = {"AI_MEMORY_HOOK_HANDOFF_TIMEOUT_MINUTES": ""}
        assert HookPlayer(ann, ann.checkout, env=impatient).start() == ""
        assert os.listdir(ann.folder.run / "ungreeted")


def test_beyond_loopback_needs_hosts_and_warns_without_tls(sandbox):
    refused = sandbox.cli("serve", "--bind", "0.0.0.0:0", check=False)
    assert "--allowed-host" in refused.stderr
    url = sandbox.serve("--bind", "0.0.0.0:0", "--allowed-host", "memory.example.invalid")["url"]
    assert "There is no TLS" in sandbox.cli("status").stdout
    token = {"Authorization": f"Bearer {sandbox.cli('token').stdout.strip()}"}
    for host, headers, status in [
        ("memory", token, 200),
        ("memory", {}, 401),
        ("other", token, 421),
    ]:
        sent = headers | {"Host": f"{host}.example.invalid"}
        assert httpx.get(f"{url}/api/status", headers=sent).status_code == status


def test_certificate_files_serve_https_to_those_who_trust_them(team):
    cert, key = team.server.root / "cert.pem", team.server.root / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*request.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    team.serve("--tls-cert", cert, "--tls-key", key)
    url = team.url.replace("http", "https")
    ann = team.join("ann", "--ca-file", cert, url=url)
    HookPlayer(ann, ann.checkout).work().end()
    assert len(handoffs(ann)) == 1
    untrusting = ann.json("server", "add", "again", url, stdin=ann.key)
    assert "CERTIFICATE_VERIFY_FAILED" in untrusting["warnings"][0]
    wrong = ann.cli("server", "add", "again", url, "--ca-file", cert, stdin="wrong", check=False)
    assert "needs a valid token" in wrong.stderr
