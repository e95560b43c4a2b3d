"""How bootstrap's time grows with transcripts and commits, and its memory on a huge transcript.

Each case runs the real command against a real server, which is started before the clock is.
Processor time (the server's, with its git processes) is the figure to trust on a busy machine.
"""

import contextlib
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support.agents import PYTEST_FAILURE
from tests.support.sandbox import Sandbox
from tests.support.transcripts import ClaudeTranscript, put_recording

MEGABYTE = 1_000_000


def add_transcripts(sandbox, repo, number):
    first = put_recording(sandbox.home, "claude", repo)
    text = first.read_text("utf-8")
    for copy in range(1, number):
        own = text.replace("Fix the failing test", f"Fix failing test {copy}")
        first.with_stem(f"copy-{copy}").write_text(own, "utf-8")


def add_commits(sandbox, repo, number):
    stream = []
    for commit in range(number):
        subject = f'Revert "Change {commit - 1}"' if commit % 500 == 499 else f"Change {commit}"
        stream.append(
            f"commit refs/heads/main\ncommitter T <t@example.invalid> {1_700_000_000 + commit} "
            f"+0000\ndata {len(subject)}\n{subject}\n{'from refs/heads/main^0' * (not commit)}\n"
            f"M 644 inline src/part{commit % 20}/file{commit % 997}.py\ndata 6\n{commit:06}\n"
        )
    text = "".join(stream).replace("\n\nM", "\nM")
    subprocess.run(
        ["git", "fast-import", "--quiet"],
        cwd=repo,
        env=sandbox.env,
        input=text.encode(),
        check=True,
    )


def add_huge_transcript(sandbox, repo, megabytes):
    transcript = ClaudeTranscript(sandbox.home, repo, days_ago=2).prompt("Port the parser")
    turn = 0
    while transcript.path.stat().st_size < megabytes * MEGABYTE:
        turn += 1
        transcript.prompt(f"Now module {turn}")
        for number in range(3):
            file = str(repo / f"module{turn % 200}_{number}.py")
            transcript.tool("Read", "value = compute(value)\n" * 1000, file_path=file)
            transcript.tool("Edit", "Updated.", file_path=file, new_string="x = 1\n" * 300)
        transcript.run("pytest -q", "collecting\n" * 500 + PYTEST_FAILURE, 1)
        transcript.run("pytest -q", "1 passed").reply(f"Module {turn} is ported.")


@contextlib.contextmanager
def peak_memory(process):
    peak, done = [process.memory_info().rss] * 2, threading.Event()

    def watch():
        while not done.wait(0.01):
            peak[1] = max(peak[1], process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def measure(add, size):
    """Seconds, processor seconds, and the server's resident bytes before and at most."""
    with tempfile.TemporaryDirectory() as root, contextlib.closing(Sandbox(Path(root))) as sandbox:
        repo = sandbox.repo()
        add(sandbox, repo, size)
        server = psutil.Process(sandbox.serve()["pid"])
        with peak_memory(server) as memory:
            start, used = time.perf_counter(), sum(server.cpu_times()[:4])
            report = sandbox.json("bootstrap", cwd=repo)
            seconds, used = time.perf_counter() - start, sum(server.cpu_times()[:4]) - used
        expected = {add_transcripts: size, add_commits: 0, add_huge_transcript: 1}[add]
        assert [session["outcome"] for session in report["sessions"]] == ["new"] * expected
        assert not report["warnings"], report["warnings"]
        return seconds, used, *memory


def main():
    for add, noun, size in ((add_transcripts, "transcripts", 100), (add_commits, "commits", 1000)):
        small, large = (measure(add, each) for each in (size, size * 10))
        print(
            f"{size:,} {noun}: {small[0]:.1f} s ({small[1]:.1f} of processor); "
            f"{size * 10:,}: {large[0]:.1f} s ({large[1]:.1f}); ten times the input takes "
            f"{large[0] / small[0]:.1f}x the time and {large[1] / small[1]:.1f}x the processor time"
        )
    seconds, _, idle, peak = measure(add_huge_transcript, 200)
    print(
        f"200 MB transcript: {seconds:.1f} s; the server peaks at {peak / MEGABYTE:.0f} MB, "
        f"{peak / idle:.1f}x its {idle / MEGABYTE:.0f} MB at rest"
    )


if __name__ == "__main__":
    main()
