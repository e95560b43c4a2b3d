"""How often search puts the right page first, beside SQLite FTS5.

    python -m tests.benchmarks.retrieval FILE [--hybrid] [--by-category]

FILE is a JSON list of collections, each of which becomes a project:

    {"id", "pages": [{"path", "title", "date", "body"}],
     "queries": [{"text", "relevant": [path], "category"}]}
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import fmean

from ai_memory.common.broadcast import Broadcast
from ai_memory.projects.project import Project
from ai_memory.search.query import Query
from ai_memory.search.search import Search
from ai_memory.storage.data_folder import DataFolder
from ai_memory.wiki.wiki import Wiki
from tests.benchmarks import fts5


def save_page(folder, project, page):
    file = folder.wiki / str(project) / page["path"]
    file.parent.mkdir(parents=True, exist_ok=True)
    title = json.dumps(page["title"], ensure_ascii=False)
    text = f"---\ntitle: {title}\ndate: {page['date']}\n---\n\n{page['body']}\n"
    file.write_bytes(text.encode(errors="replace"))


@contextmanager
def searching(folder):
    broadcast = Broadcast()
    with closing(Search(folder, Wiki(folder, broadcast), broadcast)) as search:
        search.start()
        assert search.wait(3600), search.problems()
        yield search


def embed_all(search):
    search.semantic.turn(on=True)
    while search.semantic.status()["state"] != "ready":
        assert not search.problems(), search.problems()
        time.sleep(0.5)


def report(method, queries, rankings, by_category):
    groups = defaultdict(list)
    for query, paths in zip(queries, rankings, strict=True):
        found = [path in query["relevant"] for path in paths[:5]]
        scores = any(found[:1]), any(found), sum(found) / len(set(query["relevant"]))
        groups[method].append(scores)
        if by_category:
            groups[f"  {query['category']}"].append(scores)
    for name, rows in groups.items():
        means = "".join(f"{100 * fmean(column):10.1f}" for column in zip(*rows, strict=True))
        print(f"{name:<30}{len(rows):8}{means}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--hybrid", action="store_true", help="also with semantic search on")
    parser.add_argument("--by-category", action="store_true")
    args = parser.parse_args()
    collections = json.loads(args.file.read_bytes())
    projects = [Project("benchmark", f"collection-{n}") for n in range(len(collections))]
    queries, asked, baseline = [], [], []
    with tempfile.TemporaryDirectory() as root:
        folder = DataFolder(Path(root))
        folder.prepare()
        for project, collection in zip(projects, collections, strict=True):
            for page in collection["pages"]:
                save_page(folder, project, page)
            rows = ((page["path"], page["title"], page["body"]) for page in collection["pages"])
            with closing(fts5.build(":memory:", rows)) as database:
                for query in collection["queries"]:
                    queries.append(query)
                    asked.append(Query(text=query["text"], projects=(project,)))
                    baseline.append(fts5.search(database, query["text"]))
        print(f"{'':<30}{'queries':>8}{'hit@1':>10}{'hit@5':>10}{'recall@5':>10}")
        report("SQLite FTS5", queries, baseline, args.by_category)
        with searching(folder) as search:
            for method in ["lexical", "hybrid"] if args.hybrid else ["lexical"]:
                if method == "hybrid":
                    embed_all(search)
                rankings = [[hit.path for hit in search.search(query)] for query in asked]
                report(method, queries, rankings, args.by_category)


if __name__ == "__main__":
    main()
