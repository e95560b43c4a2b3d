"""The baseline of the search benchmarks: SQLite FTS5 with stemming, stop words and BM25."""

import re
import sqlite3

from ai_memory.search.english import STOP_WORDS


def build(file, rows):
    """Each row is a path, a title and a body."""
    database = sqlite3.connect(file)
    with database:
        columns = "path UNINDEXED, title, body, tokenize='porter unicode61'"
        database.execute(f"CREATE VIRTUAL TABLE pages USING fts5({columns})")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)
    return database


def search(database, text):
    """The paths of the ten best pages that hold any of the words. It makes no snippets."""
    words = dict.fromkeys(re.findall(r"\w\w+|\d", text.lower()))
    match = " OR ".join(f'"{word}"' for word in words if word not in STOP_WORDS) or '""'
    sql = "SELECT path FROM pages WHERE pages MATCH ? ORDER BY bm25(pages) LIMIT 10"
    return [path for (path,) in database.execute(sql, [match])]
