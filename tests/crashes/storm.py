"""Four agents write, claim and edit pages while some trouble strikes at random moments.

The seed fixes what each agent does and the pauses between strikes; the scheduler decides the rest.
"""

import contextlib
import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psutil

from ai_memory.client import Client
from ai_memory_hooks.errors import UserError
from tests.support.agents import context_in, hook_command
from tests.support.sandbox import BIN, NO_SERVER, wait_for

AGENTS = ("claude-code", "codex", "gemini-cli", "qwen-code")
SHOP = {"project": "shop"}


class Storm:
    def __init__(self, sandbox, seed):
        self.sandbox, self.seed, self.repo = sandbox, seed, sandbox.repo()
        self.env = sandbox.env | NO_SERVER
        self.client = Client(sandbox.folder.root, autostart=False)
        self.prompts, self.pages, self.deliveries = [], [], []
        self.hooks, self.over, self.server = set(), threading.Event(), None
        self.strikes = Counter()
        self.began = (datetime.now(UTC) - timedelta(days=1)).isoformat()

    def run(self, strikes, trouble):
        """`trouble(storm, chance)` strikes once. Afterwards the folder is left as it is."""
        chance = random.Random(self.seed)
        self.start_server()
        with ThreadPoolExecutor(len(AGENTS)) as pool:
            workers = [pool.submit(self._work, agent) for agent in AGENTS]
            try:
                while self.strikes.total() < strikes and not any(w.done() for w in workers):
                    time.sleep(chance.uniform(0, 0.8))
                    trouble(self, chance)
                    # Work must get through now and then, or little would be at stake.
                    if self.strikes.total() % 5 == 3:
                        self._wait_for_work()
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

    def _wait_for_work(self):
        self.wait_for_server()
        pages, deliveries = len(self.pages), len(self.deliveries)
        wait_for(lambda: len(self.pages) > pages and len(self.deliveries) > deliveries)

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
        # Four agents that never think would else leave a starting server little of the processor.
        command = ["nice", *hook_command("--agent", agent, "--event", event)]
        hook = subprocess.Popen(command, env=self.env, **pipes)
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
        lapsed = sandbox.json("handoffs", "--all", "--global")["handoffs"]
        lapsed = [h["opened_at"] for h in lapsed if h["closed_by"] == "expire"]
        assert [at for at in lapsed if at >= self.began] == [], "a wrong clock closed handoffs"

        # Claims go on lapsing in a running server, and their pages wait for the next commit.
        sandbox.stop_server()
        assert not sandbox.address()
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
        uncommitted = sandbox.git(wiki, "status", "--porcelain")
        assert not uncommitted, uncommitted

        owners, claims = {}, set()
        for event in events["handoff-changed"]:
            if event["change"] == "claim":
                assert not owners.get(event["handoff"]), f"{event['handoff']} had two owners"
                owners[event["handoff"]] = event["owner"]["session"]
                claims.add((event["owner"]["session"], event["handoff"]))
            elif event["change"] in ("abandon", "release", "reopen"):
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
