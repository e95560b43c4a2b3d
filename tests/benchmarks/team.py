"""Fifty clients send 100,000 events to one server on loopback, beside a bare FastAPI route.

python -m tests.benchmarks.team
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import psutil
from fastapi import FastAPI, Request

from ai_memory.client import Client
from tests.support.sandbox import Sandbox, wait_for
from tests.support.team import free_port

CLIENTS, SESSIONS_EACH, EVENTS_EACH, BATCH = 50, 4, 500, 250
TOTAL = CLIENTS * SESSIONS_EACH * EVENTS_EACH

bare = FastAPI()


@bare.post("/api/team/events")
async def append_and_flush(request: Request):
    batch = await request.json()
    with open(f"{batch['key']}.jsonl", "a") as file:
        file.writelines(json.dumps(event) + "\n" for event in batch["events"])
        file.flush()
        os.fsync(file.fileno())
    return {"stored": len(batch["events"])}


def event(number):
    module = f"shop/module_{number % 17}.py"
    errors = [f"E       assert {number} == 5", f"FAILED tests/test_{number % 7}.py::test_total"]
    turn = [
        {"kind": "prompt", "text": f"Make the totals in {module} round half up, case {number}"},
        *[{"kind": "tool", "tool": "Read", "paths": [module]}] * 3,
        {"kind": "command", "command": f"grep -rn total_{number} shop", "outcome": "lookup"},
        {"kind": "command", "command": "pytest -q", "outcome": "failed", "errors": errors},
        *[{"kind": "edit", "paths": [module]}] * 2,
        {"kind": "command", "command": "pytest -q", "outcome": "passed"},
        {"kind": "reply", "text": f"The totals in {module} now round half up."},
    ]
    return {"id": str(number), "at": time.time(), **turn[number % len(turn)]}


def batches_of(client):
    project = {"workspace": "default", "name": f"project-{client % 5}"}
    checkout = {"machine": f"m{client}", "worktree": "/shop", "project": project}
    for session in range(SESSIONS_EACH):
        key = f"codex-{client}-{session}"
        events = [
            *map(event, range(EVENTS_EACH - 1)),
            {"id": "end", "at": time.time(), "kind": "ended"},
        ]
        names = {"key": key, "session_id": key, "agent": "codex", "started_at": time.time()}
        for start in range(0, EVENTS_EACH, BATCH):
            yield json.dumps(
                {"checkout": checkout, **names, "events": events[start : start + BATCH]}
            )


def request(link, key, method, path, body=None):
    link.request(
        method, path, body, {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    )
    answer = link.getresponse()
    content = answer.read()
    assert answer.status == 200, content
    return json.loads(content)


def ingest(port, keys, loads):
    def send(key, load):
        link = http.client.HTTPConnection("127.0.0.1", port)
        return sum(request(link, key, "POST", "/api/team/events", body)["stored"] for body in load)

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        assert sum(pool.map(send, keys, loads)) == TOTAL
    return TOTAL / (time.perf_counter() - start)


def bare_rate(sandbox, loads):
    port = free_port()
    command = [
        "-m",
        "uvicorn",
        "tests.benchmarks.team:bare",
        "--port",
        str(port),
        "--log-level=error",
    ]
    env = sandbox.env | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, *command], cwd=sandbox.home, env=env) as server:
        try:
            wait_for(lambda: psutil.Process(server.pid).net_connections("tcp"))
            return ingest(port, [""] * CLIENTS, loads)
        finally:
            server.terminate()


def own_rate(sandbox, loads):
    address = sandbox.serve()
    port, server = int(address["url"].rpartition(":")[2]), psutil.Process(address["pid"])
    owner = Client(sandbox.folder.root, token=sandbox.cli("token").stdout.strip())
    *keys, reader = (
        owner.post("/api/admin/users", {"name": f"u{n}"})["key"] for n in range(CLIENTS + 1)
    )
    for number in range(200):
        page = {"path": f"notes/{number}.md", "body": event(number * 10)["text"]}
        owner.post("/api/pages/write", page, project="project-0")
    owner.post("/api/drain")
    seconds, megabytes, done = [], [], threading.Event()

    link = http.client.HTTPConnection("127.0.0.1", port)

    def search():
        start = time.perf_counter()
        assert request(link, reader, "GET", "/api/search?project=project-0&q=round+totals")["hits"]
        return time.perf_counter() - start

    def keep_searching():
        while not done.wait(0.1):
            seconds.append(search())
            megabytes.append(server.memory_info().rss / 1e6)

    at_rest = median(search() for _ in range(20))
    with ThreadPoolExecutor(1) as pool:
        searching = pool.submit(keep_searching)
        try:
            rate = ingest(port, keys, loads)
        finally:
            done.set()
        searching.result()
    start = time.perf_counter()
    owner.request("POST", "/api/drain", timeout=None)
    print(f"pages committed {time.perf_counter() - start:.1f} s after the last event")
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    print(f"search meanwhile: p95 {p95 * 1000:.0f} ms, {p95 / at_rest:.0f}x a search at rest")
    quarters = (megabytes[(len(megabytes) - 1) * quarter // 4] for quarter in range(5))
    print("resident MB at each quarter of the run:", ", ".join(f"{mb:.0f}" for mb in quarters))
    return rate


def main():
    loads = [list(batches_of(client)) for client in range(CLIENTS)]
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch))
        try:
            baseline, ours = bare_rate(sandbox, loads), own_rate(sandbox, loads)
        finally:
            sandbox.close()
    print(f"ingest: {ours:,.0f} events a second (target 2,500), bare route {baseline:,.0f}")
    print(f"ingest takes {baseline / ours:.1f}x the bare route's time (target 5x)")


if __name__ == "__main__":
    main()
