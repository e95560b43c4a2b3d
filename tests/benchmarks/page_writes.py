"""One page's write in wikis of growing size, beside a bare durable write of the same file."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory.wiki import links
from tests.support.wiki import SHOP, started_wiki

BODY = "Retries for the payment webhook back off. " * 25
WRITES = 200


def seconds(action, *args, **options):
    start = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - start


def measure(root, size):
    folder = DataFolder(root / "data")
    # All in one folder, which is the worst case for git.
    notes = folder.wiki / str(SHOP) / "notes"
    notes.mkdir(parents=True)
    for number in range(size):
        text = f"---\ntype: Note\ntags: [a, b]\n---\n\n# Note {number}\n\n{BODY}\n"
        (notes / f"{number}.md").write_text(text)
    wiki = started_wiki(folder)
    ours, bare = [], []
    for number in range(WRITES):
        ours.append(seconds(wiki.write, SHOP, f"notes/new-{number}.md", BODY, author="benchmark"))
        bare.append(seconds(write_atomically, root / f"{number}.md", BODY.encode()))
        # Spread out, so that commits run in the background meanwhile, as they do in use.
        time.sleep(0.01)
    wiki.flush()
    reading = seconds(lambda: [wiki.read(SHOP, f"notes/{n}.md").tags for n in range(size)])
    backlinks = seconds(links.backlinks, wiki, SHOP, "notes/new-1.md")
    wiki.close()
    write = statistics.median(ours)
    print(
        f"{size:>7,} pages: write {write * 1000:.1f} ms, {write / statistics.median(bare):.1f}x a "
        f"bare write, p95 {statistics.quantiles(ours, n=20)[-1] * 1000:.1f} ms; "
        f"backlinks {backlinks * 1000:.0f} ms, {backlinks / reading:.2f}x reading every page"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[100, 10_000, 100_000])
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as root:
            measure(Path(root), size)


if __name__ == "__main__":
    main()
