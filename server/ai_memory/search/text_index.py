"""The tantivy index on disk."""

import json
import shutil
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tantivy import Index, IndexWriter, Query

from ai_memory.search import allocator
from ai_memory.search.documents import SCHEMA, VERSION, documents
from ai_memory.search.snapshot import Snapshot
from ai_memory.search.terms import forget_words
from ai_memory.wiki.disk import PageKey, Stamp, address_of, key_of
from ai_memory.wiki.page import Page

_WRITER_BYTES = 32_000_000


class TextIndex:
    """One thread writes; any may take a snapshot."""

    def __init__(self, folder: Path) -> None:
        allocator.map_large_blocks()
        self._folder = folder
        self._version = folder / f"version-{VERSION}"
        self._lock = threading.RLock()
        self._index: Index | None = None
        self._writer: IndexWriter | None = None
        self._snapshot: Snapshot | None = None
        # The hashes of the stored pages' keys. Known only between `stamps` and the next commit.
        self._stored: set[int] | None = None

    def exists(self) -> bool:
        return self._version.exists()

    def snapshot(self) -> Snapshot:
        with self._lock:
            self._snapshot = self._snapshot or Snapshot(self._open().searcher())
            return self._snapshot

    def stamps(self) -> Iterator[tuple[PageKey, Stamp]]:
        self._version.stat()
        self._verify()
        # The filter leaves out the stamps of deleted documents.
        found = self._open().searcher().terms_with_prefix("stamp", "", Query.all_query())
        stored = set()
        for mtime, size, address in (stamp.split(" ", 2) for stamp, count in found if count):
            stored.add(hash(key := key_of(address)))
            yield key, (int(mtime), int(size))
        self._stored = stored

    def wipe(self) -> None:
        self.rest()
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)
        self._folder.mkdir(mode=0o700, parents=True)
        Index(SCHEMA, str(self._folder))
        self._version.touch()

    def put(self, page: Page) -> None:
        self.remove((page.project, page.path))
        for document in documents(page):
            self._open_writer().add_document(document)

    def remove(self, key: PageKey) -> None:
        # Every delete is tried against every segment, which would make a rebuild quadratic.
        if self._stored is None or hash(key) in self._stored:
            self._open_writer().delete_documents_by_term("id", address_of(*key))

    def commit(self) -> None:
        self._stored = None
        if self._writer:
            self._writer.commit()
            with self._lock:
                self._open().reload()
                self._snapshot = None

    def rest(self) -> None:
        """An open index has a thread that polls its files, so an idle one is closed."""
        writer, self._writer = self._writer, None
        if writer:
            with suppress(ValueError):  # A failed merge loses nothing.
                writer.wait_merging_threads()
        with self._lock:
            self._index = self._snapshot = None
        forget_words()
        allocator.return_freed_memory()

    def _open(self) -> Index:
        with self._lock:
            if not self._index:
                self._index = Index.open(str(self._folder))
                self._index.config_reader(reload_policy="manual")
            return self._index

    def _open_writer(self) -> IndexWriter:
        self._writer = self._writer or self._open().writer(_WRITER_BYTES, num_threads=1)
        return self._writer

    def _verify(self) -> None:
        """tantivy ends each file with a checksum, but its Python binding cannot check them."""
        for segment in json.loads((self._folder / "meta.json").read_bytes())["segments"]:
            for path in self._folder.glob(segment["segment_id"].replace("-", "") + ".*"):
                with suppress(FileNotFoundError):  # Merged away just now.
                    _check_footer(path)


def _check_footer(path: Path) -> None:
    """A file is its content, a JSON footer, the footer's length and a magic number."""
    with path.open("rb") as file:
        end = file.seek(-8, 2)
        footer_length = int.from_bytes(file.read(4), "little")
        left = file.seek(end - footer_length)
        expected, checksum = json.loads(file.read(footer_length))["crc"], 0
        file.seek(0)
        while block := file.read(min(left, 1 << 20)):
            checksum, left = zlib.crc32(block, checksum), left - len(block)
    if checksum != expected:
        raise ValueError(f"{path} is damaged")
