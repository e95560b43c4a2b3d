"""One thing at a time made huge or slow: a session, a checkout's crowd, its changes, its git.

python -m tests.benchmarks.extremes [NAME...]
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from ai_memory.client import Client
from ai_memory.projects.registry import Projects
from ai_memory.sessions import events
from tests.benchmarks.growth import seconds_of, wait_until_idle
from tests.support.agents import HookPlayer
from tests.support.history import header, turn, write_journal
from tests.support.sandbox import Sandbox

ROUNDS = 15


@contextlib.contextmanager
def installation():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch))
        sandbox.folder.prepare()
        try:
            yield sandbox
        finally:
            sandbox.close()


def report(name, ours, baseline):
    figures = f"{ours * 1000:.0f} ms against {baseline * 1000:.0f} ms"
    print(f"{name:<66} {ours / baseline:5.2f}x  ({figures})", flush=True)


def session_with(sandbox, repo, history):
    place = Projects(sandbox.folder).resolve(str(repo), remember=True)
    player = HookPlayer(sandbox, repo)
    write_journal(
        sandbox.folder, player.key, [header(player.session_id, history[0].at, place), *history]
    )
    return player


def long_session():
    for shape, is_one_turn in (("in many turns", False), ("in one turn", True)):
        short, long = (_call_and_search(size, is_one_turn) for size in (200, 20_000))
        report(f"a call and a search, 20,000 events {shape} to 200 (target 3x)", long, short)


def _call_and_search(size, is_one_turn):
    start = time.time() - 600
    history = [event for number in range(size // 10) for event in turn(number, start + number / 4)]
    if is_one_turn:
        history[1:] = [e for e in history if not isinstance(e, events.Prompt | events.Reply)]
    with installation() as sandbox:
        player = session_with(sandbox, sandbox.repo(), history)
        sandbox.serve()
        wait_until_idle(sandbox)
        client = Client(sandbox.folder.root)

        def call_and_search(word):
            player.run(f"make {word}", f"error: no rule for {word}", 2)
            assert client.get("/api/search", cwd=player.cwd, q=word)["hits"]

        return median(seconds_of(call_and_search, f"quince{number}") for number in range(ROUNDS))


def crowded_checkout():
    (few_pages, few), (many_pages, many) = map(_crowd, (200, 4_000))
    report("a start hook, 4,000 unclaimed handoffs in its checkout to 200", many, few)
    report("posting a session and writing its pages, likewise", many_pages, few_pages)


def _crowd(sessions):
    steps = [
        ("user-prompt-submit", {"prompt": "Mend the adder"}),
        ("post-tool-use", {"tool_name": "Edit", "tool_input": {"file_path": "calc.py"}}),
        ("session-end", {}),
    ]
    with installation() as sandbox:
        repo, client = sandbox.repo(), Client(sandbox.folder.root)
        sandbox.serve()
        start = time.perf_counter()
        for first in range(0, sessions, 50):
            batch = [
                {
                    "url": f"/hook?agent=claude-code&event={event}",
                    "body": {"session_id": f"short-{number}", "cwd": str(repo), **body},
                }
                for number in range(first, first + 50)
                for event, body in steps
            ]
            client.post("/hook/batch", batch)
        client.request("POST", "/api/drain", timeout=None)
        pages = (time.perf_counter() - start) / sessions
        assert client.get("/api/status")["counts"]["handoffs"] == sessions
        wait_until_idle(sandbox)

        def start_hook():
            assert "more handoffs" in HookPlayer(sandbox, repo).start()

        return pages, median(seconds_of(start_hook) for _ in range(ROUNDS))


def monorepo():
    with installation() as sandbox:
        repo = sandbox.repo()
        files = [f"part-{number // 500}/file-{number}.py" for number in range(50_000)]
        for text in ("old", "changed"):
            for file in files:
                (repo / file).parent.mkdir(exist_ok=True)
                (repo / file).write_text(text)
            if text == "old":
                sandbox.git(repo, "add", ".")
                sandbox.git(repo, "commit", "-qm", "Grow")
        at = time.time()
        edits = [events.Edit(id=file, at=at, paths=(file,)) for file in files[::50]]
        player = session_with(sandbox, repo, [*turn(0, at)[:1], *edits])
        server = psutil.Process(sandbox.serve()["pid"])
        wait_until_idle(sandbox)
        ours, bare = [], []
        for _ in range(5):
            player.run("./format.sh")
            sandbox.cli("hook-drain")
            wait_until_idle(sandbox)
            before = sum(server.cpu_times()[:4])
            player.reply()
            sandbox.cli("hook-drain")
            ours.append(sum(server.cpu_times()[:4]) - before)
            before = sum(os.times()[2:4])
            sandbox.git(repo, "--no-optional-locks", "status", "--porcelain=v2")
            bare.append(sum(os.times()[2:4]) - before)
        assert (
            b'"more_uncommitted"' in (sandbox.folder.journal / f"{player.key}.jsonl").read_bytes()
        )
        report(
            "CPU at a turn's end, 50,000 changed files, to git status", median(ours), median(bare)
        )


def slow_checkout():
    with installation() as sandbox:
        slow, quick, shim = sandbox.repo("slow"), sandbox.repo("quick"), sandbox.root / "bin/git"
        shim.parent.mkdir()
        real = shutil.which("git", path=sandbox.env["PATH"])
        shim.write_text(
            f'#!/bin/sh\ncase "$*" in */slow\\ status*) sleep 1.8;; esac\nexec {real} "$@"\n'
        )
        shim.chmod(0o755)
        sandbox.serve(env={"PATH": f"{shim.parent}{os.pathsep}{sandbox.env['PATH']}"})
        assert seconds_of(subprocess.run, [shim, "-C", slow, "status"], capture_output=True) > 1.8

        def start_hook(stopping):
            HookPlayer(sandbox, quick).work().end()
            players = [HookPlayer(sandbox, slow) for _ in range(stopping)]
            for player in players:
                player.prompt("Mend the adder")
                player.edit("calc.py")
            sandbox.cli("hook-drain")
            for player in players:
                player.end()
            taker = HookPlayer(sandbox, quick)
            seconds = seconds_of(lambda: taker.start().index("Unfinished work"))
            taker.end()
            return seconds

        beside, alone = (median(start_hook(stopping) for _ in range(5)) for stopping in (4, 0))
        report("a start hook while four sessions stop in a slow checkout, to none", beside, alone)


def main():
    cases = {
        case.__name__: case for case in (long_session, crowded_checkout, monorepo, slow_checkout)
    }
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(cases)}")
    for name in parser.parse_args().names or cases:
        cases[name]()


if __name__ == "__main__":
    main()
