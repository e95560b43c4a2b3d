"""Four agents write, claim and edit pages while hooks and the server are killed at random.

    python -m tests.crashes.storm [KILLS] [SEED]

The seed fixes what each agent does and the pauses between kills; the scheduler decides the rest.
"""

import contextlib
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from ai_memory.client import Client
from ai_memory_hooks.errors import UserError
from tests.support.agents import context_in, hook_command
from tests.support.sandbox import BIN, Sandbox

AGENTS = ("claude-code", "codex", "gemini-cli", "qwen-code")
SHOP = {"project": "shop"}


class Storm:
    def __init__(self, sandbox, seed):
        self.sandbox, self.seed, self.repo = sandbox, seed, sandbox.repo()
        self.env = sandbox.env | {"AI_MEMORY_NO_AUTOSTART": "1"}
        self.client = Client(sandbox.folder.root, autostart=False)
        self.prompts, self.pages, self.deliveries = [], [], []
        self.hooks, self.over, self.server = set(), threading.Event(), None
        self.kills = Counter()

    def run(self, kills, trouble):
        """`trouble(storm, chance)` strikes once. Afterwards the folder is left as it is."""
        chance = random.Random(self.seed)
        self.start_server()
        with ThreadPoolExecutor(len(AGENTS)) as pool:
            workers = [pool.submit(self._work, agent) for agent in AGENTS]
            try:
                while self.kills.total() < kills and not any(w.done() for w in workers):
                    time.sleep(chance.uniform(0, 0.8))
                    trouble(self, chance)
            finally:
                self.over.set()
                self.kill_server()
            for worker in workers:
                worker.result()

    def start_server(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.server = subprocess.Popen([BIN / "ai-memory", "serve"], env=self.env, **quiet)

    def wait_for_server(self):
        while self.sandbox.address().get("pid") != self.server.pid:
            assert self.server.poll() is None, self.sandbox.folder.log.read_text()
            time.sleep(0.02)

    def kill_server(self):
        """With the git processes that it started, as a power cut would."""
        with contextlib.suppress(psutil.NoSuchProcess):
            server = psutil.Process(self.server.pid)
            server.suspend()
            for process in (*server.children(recursive=True), server):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.server.wait()

    def _hook(self, agent, session, event, **fields):
        """What the hook printed, or None if it did not acknowledge the event."""
        payload = json.dumps({"session_id": session, "cwd": str(self.repo), **fields}).encode()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        hook = subprocess.Popen(
            hook_command("--agent", agent, "--event", event), env=self.env, **pipes
        )
        self.hooks.add(hook)
        out, warning = hook.communicate(payload)
        self.hooks.discard(hook)
        assert hook.returncode in (0, -9)
        return None if hook.returncode or warning else context_in(out or b"{}")

    def _work(self, agent):
        chance = random.Random(f"{self.seed} {agent}")
        for number in range(sys.maxsize):
            session = f"{agent}-{number}"
            told = [self._hook(agent, session, "session-start", source="startup")]
            for step in range(chance.randint(1, 3)):
                if self.over.is_set():
                    return
                text = f"Task {session}-{step}"
                told.append(
                    self._hook(
                        agent, session, "user-prompt-submit", prompt=text, submitted_prompt=text
                    )
                )
                self.prompts += [text] * (told[-1] is not None)
                edit = {
                    "tool_name": "Edit",
                    "tool_input": {"file_path": f"{chance.randint(1, 3)}.py"},
                }
                self._hook(agent, session, "post-tool-use", **edit)
                self._write_page(
                    agent, f"notes/{agent}-{chance.randint(1, 5)}.md", f"Note {session}-{step}"
                )
            self.deliveries += [(f"{agent}-{session}", text) for text in told if text]
            self._hook(agent, session, "session-end")
            time.sleep(chance.uniform(0, 0.2))

    def _write_page(self, agent, path, text):
        with contextlib.suppress(UserError):
            self.client.post(
                "/api/pages/write", {"path": path, "body": text, "author": agent}, **SHOP
            )
            self.pages.append((path, text))

    def check(self):
        """Start a server with no help, and prove that nothing acknowledged is lost or doubled."""
        sandbox, wiki = self.sandbox, self.sandbox.folder.wiki
        sandbox.serve()
        sandbox.cli("hook-drain")
        assert sandbox.json("status")["problems"] == []
        events = defaultdict(list)
        for file in sandbox.folder.journal.iterdir():
            for line in file.read_bytes().splitlines():
                with contextlib.suppress(ValueError):
                    event = json.loads(line)
                    events[event["kind"]].append(event)
        stored = Counter(event["text"] for event in events["prompt"])
        assert [text for text in self.prompts if stored[text] != 1] == []
        assert max(stored.values()) == 1

        added = Counter(sandbox.git(wiki, "log", "-p", "--format=").splitlines())
        not_once = {text: added[f"+{text}"] for _, text in self.pages if added[f"+{text}"] != 1}
        assert not not_once, not_once
        assert sandbox.git(wiki, "fsck", "--no-dangling") == ""
        assert sandbox.git(wiki, "status", "--porcelain") == ""

        owners, claims = {}, set()
        for event in events["handoff-changed"]:
            if event["change"] == "claim":
                assert not owners.get(event["handoff"]), f"{event['handoff']} had two owners"
                owners[event["handoff"]] = event["owner"]["session"]
                claims.add((event["owner"]["session"], event["handoff"]))
            elif event["change"] in ("abandon", "release"):
                owners[event["handoff"]] = None
        told = {
            (key, text.partition("(handoff ")[2][:8])
            for key, text in self.deliveries
            if "(handoff " in text
        }
        assert told <= claims, "a handoff went out whose claim is not in the journal"
        return {
            "events": len(self.prompts),
            "page versions": len(self.pages),
            "handoffs": len(told),
        }


def kill_something(storm, chance):
    if chance.random() < 0.5:
        for hook in list(storm.hooks)[:1]:
            hook.kill()
            storm.kills["hook"] += 1
        return
    if chance.random() < 0.8:  # Else it may die while it recovers from the last kill.
        storm.wait_for_server()
        time.sleep(chance.uniform(0, 1.5))
    storm.kill_server()
    storm.kills["server"] += 1
    folder = storm.sandbox.folder
    if chance.random() < 0.3 and (folder.wiki / ".git" / "HEAD").exists():
        (folder.wiki / ".git" / "index.lock").touch()
    for journal in sorted(folder.journal.glob("*"))[: chance.random() < 0.3]:
        with journal.open("ab") as file:
            file.write(b'{"kind":"prompt","id":"torn","te')
    storm.start_server()


def main(kills=200, seed=1):
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch))
        try:
            storm = Storm(sandbox, seed)
            storm.run(kills, kill_something)
            print(f"Killed {dict(storm.kills)}. Acknowledged and found once each: {storm.check()}")
        finally:
            sandbox.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
