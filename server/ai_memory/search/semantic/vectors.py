"""A vector for each passage: kept in SQLite, and compared in memory a project at a time."""

import hashlib
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ai_memory.projects.project import Project
from ai_memory.search.passages import passages, sections
from ai_memory.search.semantic.model import DIMENSIONS
from ai_memory.search.semantic.nearness import Nearness, SectionKey
from ai_memory.wiki.disk import PageKey, Stamp, address_of, key_of
from ai_memory.wiki.page import Page

# Raise this with any change to the model, the passages or the record: vectors then rebuild.
_VERSION = 1
_RECORD = np.dtype(
    [("digest", "<u8"), ("section", "<u2"), ("word", "<u2"), ("vector", "i1", DIMENSIONS)]
)
_SCALE = 300  # Components of a unit vector stay well under 127 / 300.
_TITLE = 2**16 - 1  # In place of a word's number.
_MOST_SECTIONS = 1_000
_SECOND_SHARE = 0.35  # A second near passage shows that the first was no accident.

Records = NDArray[np.void]


class Vectors:
    def __init__(self, folder: Path, embed: Callable[[str], NDArray[np.float32]]) -> None:
        self._file = folder / f"version-{_VERSION}.sqlite"
        self._embed = embed
        self._lock = threading.RLock()
        self._loaded: dict[Project, dict[str, Records]] = {}
        self._joined: dict[Project, _Joined] = {}
        self.stopping = False

    def nearness(self, text: str, projects: Iterable[Project]) -> Nearness:
        question = self._embed(text) / np.float32(_SCALE)
        found = [each for project in projects for each in self._join(project).nearest(question)]
        found.sort(key=lambda each: (-each[1][0], each[0]))
        return Nearness(dict(found))

    def stamps(self) -> Iterator[tuple[PageKey, Stamp]]:
        with self._database() as database:
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ValueError(f"{self._file} is damaged")
            rows = database.execute("SELECT id, mtime_ns, size FROM pages")
            yield from ((key_of(address), (mtime_ns, size)) for address, mtime_ns, size in rows)

    def wipe(self) -> None:
        with self._lock:
            self.rest()
            with suppress(FileNotFoundError):
                shutil.rmtree(self._file.parent)
            self._file.parent.mkdir(mode=0o700, parents=True)
            self._file.touch()
            with self._database() as database:
                database.execute(
                    "CREATE TABLE pages (id TEXT PRIMARY KEY, mtime_ns, size, records)"
                )

    def put(self, page: Page) -> None:
        """A live session's page grows at every turn, so only its new passages are embedded."""
        address = address_of(page.project, page.path)
        with self._database() as database:
            row = database.execute("SELECT records FROM pages WHERE id = ?", [address]).fetchone()
        old = np.frombuffer(row[0] if row else b"", _RECORD)
        known = dict(zip(old["digest"].tolist(), old["vector"], strict=True))
        rows = []
        for section, word, text in _texts(page):
            if self.stopping:
                return
            digest = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
            if digest not in known:
                known[digest] = np.clip(np.rint(self._embed(text) * _SCALE), -127, 127)
            rows.append((digest, section, word, known[digest]))
        records = np.array(rows, _RECORD)
        with self._database() as database:
            values = address, page.mtime_ns, len(page.content), records.tobytes()
            database.execute("REPLACE INTO pages VALUES (?, ?, ?, ?)", values)
            self._loaded.get(page.project, {})[address] = records
            self._joined.pop(page.project, None)

    def remove(self, key: PageKey) -> None:
        with self._database() as database:
            database.execute("DELETE FROM pages WHERE id = ?", [address_of(*key)])
            self._loaded.get(key[0], {}).pop(address_of(*key), None)
            self._joined.pop(key[0], None)

    def commit(self) -> None:
        """Each page was committed as it was put: embedding is too slow to do twice."""

    def rest(self) -> None:
        with self._lock:
            self._loaded, self._joined = {}, {}

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        address = f"{self._file.absolute().as_uri()}?mode=rw"
        with self._lock, closing(sqlite3.connect(address, uri=True)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # Damage is found, and rebuilt.
            database.execute("PRAGMA secure_delete = ON")
            yield database

    def _join(self, project: Project) -> "_Joined":
        with self._lock:
            if project not in self._loaded:
                with self._database() as database:
                    # "0" is the character after "/".
                    sql = "SELECT id, records FROM pages WHERE id > ? AND id < ?"
                    rows = database.execute(sql, [f"{project}/", f"{project}0"])
                    self._loaded[project] = {i: np.frombuffer(data, _RECORD) for i, data in rows}
            if project not in self._joined:
                self._joined[project] = _Joined(self._loaded[project])
            return self._joined[project]


class _Joined:
    """A project's records in one array, grouped by section."""

    def __init__(self, pages: dict[str, Records]) -> None:
        self._ids = list(pages)
        self._records = np.frombuffer(b"".join(map(bytes, pages.values())), _RECORD)
        self._owners = np.repeat(np.arange(len(pages)), [len(each) for each in pages.values()])
        changes = np.diff(self._owners * 2**16 + self._records["section"], prepend=-1) != 0
        self._groups = np.cumsum(changes)
        self._starts = np.flatnonzero(changes)
        self._lasts = np.append(self._starts[1:], len(self._records)) - 1

    def nearest(
        self, question: NDArray[np.float32]
    ) -> Iterator[tuple[SectionKey, tuple[float, int]]]:
        if not self._ids:
            return
        # einsum widens the bytes as it goes, where `@` would first copy them all as floats.
        cosines = np.einsum("ij,j->i", self._records["vector"], question)
        rows = np.argsort(self._groups * 4.0 - cosines)  # By section, and nearest first in each.
        best = rows[self._starts]
        second = rows[np.minimum(self._starts + 1, self._lasts)]
        scores = (1 - _SECOND_SHARE) * cosines[best] + _SECOND_SHARE * cosines[second]
        order = np.argsort(-scores)[:_MOST_SECTIONS]
        records, owners = self._records[best[order]], self._owners[best[order]].tolist()
        places = zip((self._ids[n] for n in owners), records["section"].tolist(), strict=True)
        # A snippet cannot start in the title, so the next passage stands in for that.
        words = self._records["word"]
        shown = np.where(words[best] == _TITLE, words[second], words[best]) % _TITLE
        found = zip(scores[order].tolist(), shown[order].tolist(), strict=True)
        yield from zip(places, found, strict=True)


def _texts(page: Page) -> Iterator[tuple[int, int, str]]:
    yield 0, _TITLE, f"{page.title} {page.summary}".strip().encode(errors="replace").decode()
    for number, section in enumerate(sections(page.body)):
        for word, text in passages(section):
            yield number, word, text
