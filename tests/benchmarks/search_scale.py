"""Search in a large wiki, beside SQLite FTS5 on the same files and questions.

    python -m tests.benchmarks.search_scale [--pages 10000 100000] [--text FILE]

Pages are made of invented words, as frequent as real ones are by Zipf's law. With `--text`, they
are shuffled from the paragraphs of a `retrieval` benchmark file, and its questions are asked.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median

import psutil

from ai_memory.client import Client
from ai_memory.projects.project import Project
from ai_memory.search.english import STOP_WORDS
from tests.benchmarks import fts5
from tests.benchmarks.retrieval import save_page
from tests.support.sandbox import Sandbox, wait_for

PROJECT = Project("default", "large")
PAGE_CHARACTERS = 3_000
QUESTIONS = 100
REST_SECONDS = 15
BARE_SERVER = "import fastapi, uvicorn; uvicorn.run(fastapi.FastAPI(), port=0, log_level='error')"


def invented_text(chance):
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    rare = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(50_000)]
    words = sorted(STOP_WORDS) + rare
    weights = list(accumulate(1 / (rank + 3) for rank in range(len(words))))
    paragraphs = [" ".join(chance.choices(words, cum_weights=weights, k=40)) for _ in range(50_000)]
    questions = [" ".join(chance.sample(each.split(), 10)) for each in paragraphs[:QUESTIONS]]
    return paragraphs, questions


def real_text(file, chance):
    collections = json.loads(file.read_bytes())
    bodies = [page["body"] for each in collections for page in each["pages"]]
    questions = [query["text"] for each in collections for query in each["queries"]]
    paragraphs = [paragraph for body in bodies for paragraph in body.split("\n\n")]
    return paragraphs, chance.choices(questions, k=QUESTIONS)


def fill(box, pages, paragraphs, chance):
    box.folder.prepare()
    for number in range(pages):
        body = ""
        while len(body) < PAGE_CHARACTERS:
            body += chance.choice(paragraphs) + "\n\n"
        day = date(2023, 1, 1) + timedelta(number % 1000)
        page = {"path": f"sessions/{number}.md", "title": "Session", "date": day, "body": body}
        save_page(box.folder, PROJECT, page)
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Fill"]):
        box.git(box.folder.wiki, "-c", "gc.auto=0", "-c", "core.compression=0", *command)


def timed(action, *args, **options):
    start = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - start


def compare(name, ours, baseline, against):
    ratio = ours / baseline
    print(f"  {name:<24}{ours * 1e3:10.1f} ms {ratio:6.2f}x {against}, {baseline * 1e3:.1f} ms")


def compare_memory(name, server, bare):
    ours = server.memory_info().rss
    print(
        f"  {name:<24}{ours / 1e6:10.0f} MB {ours / bare:6.2f}x bare FastAPI, {bare / 1e6:.0f} MB"
    )


def bare_server_bytes(box):
    with psutil.Popen([sys.executable, "-c", BARE_SERVER], env=box.env) as server:
        try:
            wait_for(lambda: server.net_connections("tcp"))
            return server.memory_info().rss
        finally:
            server.terminate()


def interleaved(first, second, inputs):
    """Median times of two actions taken in turn, so that a busy machine slows both."""
    pairs = [(timed(first, each), timed(second, each)) for each in inputs]
    return map(median, zip(*pairs, strict=True))


def measure(box, pages, questions):
    server = psutil.Process(box.serve()["pid"])
    client = Client(box.folder.root)
    scope = {"workspace": PROJECT.workspace, "project": PROJECT.name}

    def settle():
        while client.get("/api/reindex", wait=5)["state"] == "indexing":
            pass

    def search(text):
        assert client.get("/api/search", q=text, **scope)["hits"], text

    settle()
    files = (box.folder.wiki / str(PROJECT)).rglob("*.md")
    rows = ((file.name, "Session", file.read_text("utf-8")) for file in files)
    start = time.perf_counter()
    with closing(fts5.build(box.root / "fts5.sqlite", rows)) as database:
        built = time.perf_counter() - start
        reindexed = timed(lambda: (client.post("/api/reindex"), settle()))
        compare("reindex", reindexed, built, "FTS5's build")
        times = interleaved(search, lambda text: fts5.search(database, text), questions)
        compare("search over HTTP", *times, "FTS5 in process")

    flags = ["--workspace", PROJECT.workspace, "--project", PROJECT.name]
    times = interleaved(
        lambda text: box.cli("search", text, *flags),
        lambda _: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], env=box.env),
        questions[:15],
    )
    compare("CLI search", *times, "python -I -S -c pass")

    def write(number):
        page = {"path": f"notes/{number}.md", "body": f"The walrus{number} escaped."}
        client.post("/api/pages/write", page, **scope)

    written, found = interleaved(write, lambda number: search(f"walrus{number}"), range(20))
    time.sleep(REST_SECONDS)
    busy = sum(server.cpu_times()[:2])
    time.sleep(5)
    busy = sum(server.cpu_times()[:2]) - busy
    bare = bare_server_bytes(box)
    compare_memory(f"idle, at {busy / 5:.1%} of a core", server, bare)
    box.cli("call", "memory_status")
    compare_memory("after an MCP call", server, bare)
    return {
        "reindex of 1,000": reindexed / pages * 1000,
        "write a page": written,
        "then find it": found,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--text", type=Path, metavar="FILE")
    args = parser.parse_args()
    chance = random.Random(1)
    paragraphs, questions = real_text(args.text, chance) if args.text else invented_text(chance)
    first = None
    for pages in args.pages:
        print(f"{pages:,} pages", flush=True)
        with tempfile.TemporaryDirectory() as root, closing(Sandbox(Path(root))) as box:
            fill(box, pages, paragraphs, chance)
            times = measure(box, pages, questions)
        first = first or times
        for name, seconds in times.items():
            compare(name, seconds, first[name], f"that at {args.pages[0]:,} pages")


if __name__ == "__main__":
    main()
