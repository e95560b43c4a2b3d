"""Search as the rest of the product sees it. Safe to call from any thread."""

import logging

from ai_memory.common.broadcast import Broadcast
from ai_memory.common.problem import Problem
from ai_memory.contract.search import IndexStatus
from ai_memory.search.execute import find
from ai_memory.search.hit import Hit
from ai_memory.search.query import Query
from ai_memory.search.ranking import Weigher
from ai_memory.search.semantic.semantic import Semantic
from ai_memory.search.snapshot import Snapshot
from ai_memory.search.text_index import TextIndex
from ai_memory.storage.data_folder import DataFolder
from ai_memory.wiki.indexer import Indexer
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import UnavailableError

log = logging.getLogger(__name__)

_WAIT_SECONDS = 20.0
_REBUILD_SECONDS = 3600.0


class Search:
    def __init__(self, folder: DataFolder, wiki: Wiki, broadcast: Broadcast) -> None:
        self._wiki, self._broadcast = wiki, broadcast
        self._index = TextIndex(folder.index / "text")
        self._indexer = Indexer(wiki, self._index, self._report)
        self._weighers: list[Weigher] = []
        self.semantic = Semantic(folder, wiki, self._report)
        wiki.on_change(self._indexer.changed)
        wiki.on_change(self.semantic.changed)

    def start(self) -> None:
        self._indexer.start()
        self.semantic.start()

    def close(self) -> None:
        self.semantic.close()
        self._indexer.close()

    def weigh_with(self, weigher: Weigher) -> None:
        """Scale scores by something other than the question. It is called for each candidate."""
        self._weighers.append(weigher)

    def search(self, query: Query) -> list[Hit]:
        """Sees every change that the wiki has reported, and waits a while for a rebuild."""
        if not self._indexer.progress and (self._indexer.failure or not self._index.exists()):
            self._indexer.catch_up()
            self.semantic.catch_up()
        nearness = self.semantic.nearness(query)
        try:
            return find(query, self._snapshot(), nearness, self._weighers)
        except UnavailableError:
            raise
        except BaseException as error:
            # tantivy meets a damaged file with ValueError, or a panic, which is no Exception.
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                raise
            log.warning("The search failed, so the index is being checked: %s", error)
        self._indexer.catch_up()
        return find(query, self._snapshot(), nearness, self._weighers)

    def reindex(self) -> None:
        """Start to build the index anew. Vectors are kept for the pages that did not change."""
        self._indexer.catch_up(wipe=True)
        self.semantic.catch_up()

    def expunge(self) -> None:
        """For `purge`. A deleted page lingers in the index's files, so they are all made anew."""
        self._indexer.catch_up(wipe=True)
        self.semantic.wipe()
        self.wait(_REBUILD_SECONDS)
        for problem in self._index_problems():
            raise problem.as_error()

    def wait(self, seconds: float) -> bool:
        """Whether the index caught up with the wiki within that time."""
        with self._indexer.settled(seconds) as settled:
            return settled

    def status(self) -> IndexStatus:
        progress = self._indexer.progress
        return {
            "state": "indexing" if progress else "failed" if self._indexer.failure else "ready",
            "progress": {"done": progress.done, "total": progress.total} if progress else None,
            "semantic": self.semantic.status(),
        }

    def problems(self) -> list[Problem]:
        return [*self._index_problems(), *self.semantic.problems()]

    def _index_problems(self) -> list[Problem]:
        if not (failure := self._indexer.failure):
            return []
        remedy = "Check the data folder's free space and permissions, then run `ai-memory reindex`."
        return [Problem(f"The search index could not be written: {failure}.", remedy)]

    def _snapshot(self) -> Snapshot:
        with self._indexer.settled(_WAIT_SECONDS) as settled:
            if settled:
                return self._index.snapshot()
        for problem in self._index_problems():
            raise problem.as_error()
        progress = self._indexer.progress
        how_far = f" ({progress.done:,} of {progress.total:,} pages)" if progress else ""
        raise UnavailableError(
            f"The search index is being built{how_far}.", remedy="Try again in a moment."
        )

    def _report(self) -> None:
        self._broadcast.publish("index", **self.status())
