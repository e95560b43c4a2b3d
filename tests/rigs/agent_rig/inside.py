"""The half of the runner that lives inside the namespaces. Started by `run_agent`."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from .model import Json, ModelServer

TIMED_OUT = 124


def headless(spec: Json, state: Path) -> int:
    with (state / "stdout").open("w") as out, (state / "stderr").open("w") as err:
        agent = subprocess.Popen(
            spec["argv"],
            cwd=spec["cwd"],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
    deadline = time.monotonic() + spec["timeout"]
    if spec["interrupt"]:
        marker = Path(spec["cwd"], spec["interrupt"]["when_exists"])
        while agent.poll() is None and time.monotonic() < deadline:
            if marker.exists():
                os.killpg(agent.pid, signal.Signals["SIG" + spec["interrupt"]["signal"]])
                break
            time.sleep(0.1)
    try:
        return agent.wait(max(deadline - time.monotonic(), 0))
    except subprocess.TimeoutExpired:
        return TIMED_OUT


def interactive(spec: Json, state: Path) -> int:
    """Play `keys` in a private tmux server; the screens go to the stdout file."""

    def tmux(*args: str) -> str:
        # A relative socket path stays under the length limit.
        command = ["tmux", "-u", "-f", os.devnull, "-S", "tmux.sock", *args]
        done = subprocess.run(command, cwd=state, capture_output=True, text=True, check=False)
        return done.stdout

    def snap(label: str) -> None:
        with (state / "stdout").open("a", encoding="utf-8") as out:
            out.write(f"--- {label}\n{tmux('capture-pane', '-p').rstrip()}\n")

    def reached(verb: str, pattern: str) -> bool:
        if verb == "exit":
            return tmux("display", "-p", "#{pane_dead}").strip() == "1"
        return re.search(pattern, tmux("capture-pane", "-p")) is not None

    tmux(
        *("set", "-g", "remain-on-exit", "on", ";"),
        *("new-session", "-d", "-x", "140", "-y", "50", "-c", spec["cwd"]),
        *("env", *spec["argv"]),
    )
    deadline = time.monotonic() + spec["timeout"]
    for verb, value in spec["keys"]:
        if verb in ("wait", "exit"):
            while not reached(verb, value):
                if time.monotonic() > deadline:
                    snap(f"timed out on {verb} {value}")
                    return TIMED_OUT
                time.sleep(0.25)
        elif verb == "type":
            tmux("send-keys", "-l", value)
            time.sleep(1)  # or the Enter is taken as part of a paste
            tmux("send-keys", "Enter")
        elif verb == "key":
            tmux("send-keys", value)
        elif verb == "sleep":
            time.sleep(value)
        elif verb == "signal":
            pid = int(tmux("display", "-p", "#{pane_pid}"))
            os.killpg(pid, signal.Signals["SIG" + value])
        elif verb == "snap":
            snap(value)
        else:
            raise ValueError(f"unknown verb in keys: {verb}")
    snap("end")
    return 0


def main(state: Path) -> int:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if os.getpid() != 1 or routes:
        raise SystemExit("refusing to run outside fresh namespaces")
    spec = json.loads((state / "spec.json").read_text())
    subprocess.run([spec["ip"], "link", "set", "lo", "up"], check=True)
    server = ModelServer(spec["turns"], state / "requests.jsonl", spec["port"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    if spec["before"]:
        subprocess.run(spec["before"], shell=True, cwd=spec["cwd"], check=True)
    code = headless(spec, state) if spec["keys"] is None else interactive(spec, state)
    (state / "exit.json").write_text(json.dumps({"code": code, "time": time.time()}))
    time.sleep(spec["linger"])
    return 0  # pid 1 ends, and with it everything the agent left behind


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
