"""What upkeep costs, and how often its rules are right.

python -m tests.benchmarks.upkeep rules            on the model-labelled sets
python -m tests.benchmarks.upkeep scale [PAGES...] time a page, beside only reading it
python -m tests.benchmarks.upkeep year             a session a day
python -m tests.benchmarks.upkeep retrieval FILE   with and without aging; FILE as in retrieval.py
"""

import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path

from ai_memory.engine import Engine
from ai_memory.projects.project import Project
from ai_memory.search.query import Query
from tests.benchmarks.retrieval import report, save_page, searching
from tests.support.agents import Clock
from tests.support.sandbox import Sandbox
from tests.upkeep import scoring, year
from tests.upkeep.shop import Shop, source


def rules(_):
    print(f"{'':<28}{'rows':>6}{'precision':>11}{'recall':>8}")
    for name in scoring.RULES:
        for half in scoring.HALVES:
            rows, precision, recall, _ = scoring.score(name, half)
            print(f"{f'{name}, {half}':<28}{rows:6}{precision:11.0%}{recall:8.0%}")


def fill(root, pages):
    """Four in five are sessions. All notes share a sentence, which is the worst case for pairs."""
    chance = random.Random(7)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    text = ""
    for number in range(pages):
        sentences = (" ".join(chance.choices(words, k=10)) for _ in range(8))
        text = text if 0 < number % 500 <= 10 else ". ".join(sentences)  # Near-duplicates.
        file = f"src/m{number % 200}.py"
        if number % 5:
            path, page = "sessions", f"---\nsource_files:\n  - path: {file}\n---\n\n{text}."
        else:
            claim = f"We {'never ' * (number % 1000 == 5)}retry job{number // 10}."
            path, page = "notes", f"Use pnpm. {claim} See `{file}` and [[0]].\n\n{text}."
        (root / path).mkdir(parents=True, exist_ok=True)
        (root / path / f"{number}.md").write_text(page)


def timed(job):
    """Processor time of all threads, which other load on the machine disturbs less."""
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def scale(sandbox, *sizes):
    print(f"{'pages':>8}{'read µs':>9}{'first pass':>12}{'lint':>7}{'dream plan':>12}  findings")
    for pages in map(int, sizes or (1_000, 10_000, 100_000)):
        (sandbox.root / str(pages)).mkdir()
        box, clock = Sandbox(sandbox.root / str(pages)), Clock()
        engine = Engine(box.folder, clock)  # Only upkeep is started, so that only it is timed.
        shop = Shop(box, engine)
        shop.commit({f"src/m{number}.py": source("f") for number in range(200)})
        fill(box.folder.wiki / str(shop.project), pages)
        print(f"{pages:8}{costs(shop, clock, pages)}", flush=True)


def costs(shop, clock, pages):
    wiki, upkeep = shop.engine.wiki, shop.engine.upkeep
    reading, _ = timed(lambda: sum(len(wiki.read(*key).body) for key, _ in wiki.scan()))
    with closing(upkeep):
        first, _ = timed(lambda: (upkeep.start(), upkeep.catch_up(3600)))
        (shop.repo / "src/m0.py").unlink()
        lint, findings = timed(lambda: upkeep.lint(shop.project))
        clock.skip(days=365)
        plan, _ = timed(lambda: upkeep.dreaming.plan(shop.project))
    ratios = f"{first / reading:11.1f}x{lint / reading:6.1f}x{plan / reading:11.1f}x"
    return f"{reading / pages * 1e6:9.0f}{ratios}  {dict(Counter(f.kind for f in findings))}"


def a_year(sandbox):
    clock = Clock()
    with Engine(sandbox.folder, clock) as engine:
        shop = Shop(sandbox, engine)
        lived = year.live(shop, clock)
        year.check(shop, lived)
        cold = len(engine.upkeep.cold(shop.project))
        print(f"{len(lived.prompts)} sessions and {len(lived.notes)} notes are kept; {cold} cold.")
        print(f"The largest greeting has {lived.largest_greeting:,} of 9,000 bytes.")


def retrieval(sandbox, file):
    """The clock stands at each collection's last page, when most are cold but not all."""
    collections = json.loads(Path(file).read_bytes())
    asked, now = [], [0.0]
    for number, collection in enumerate(collections):
        project = Project("benchmark", f"collection-{number}")
        for page in collection["pages"]:
            save_page(sandbox.folder, project, page | {"path": f"sessions/{page['path']}"})
        last = max(datetime.fromisoformat(page["date"]).timestamp() for page in collection["pages"])
        asked += [(query, project, last) for query in collection["queries"]]

    def measure(method, search):
        rankings = []
        for query, project, now[0] in asked:
            hits = search.search(Query(text=query["text"], projects=(project,)))
            rankings.append([hit.path.removeprefix("sessions/") for hit in hits])
        report(method, [query for query, *_ in asked], rankings, by_category=False)

    print(f"{'':<30}{'queries':>8}{'hit@1':>10}{'hit@5':>10}{'recall@5':>10}")
    with searching(sandbox.folder) as search:
        measure("without aging", search)
    with Engine(sandbox.folder, lambda: now[0]) as engine:
        engine.upkeep.catch_up(3600)
        measure("with aging", engine.search)


def main():
    parts = {"rules": rules, "scale": scale, "year": a_year, "retrieval": retrieval}
    for name, *arguments in [sys.argv[1:]] if sys.argv[1:] else [["rules"], ["year"], ["scale"]]:
        with tempfile.TemporaryDirectory() as root:
            sandbox = Sandbox(Path(root))
            os.environ.clear()
            os.environ.update(sandbox.env)
            sandbox.folder.prepare()
            parts[name](sandbox, *arguments)


if __name__ == "__main__":
    main()
