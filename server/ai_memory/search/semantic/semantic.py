"""Turns semantic search on and off, and says how far along it is."""

import importlib.util
import logging
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ai_memory.common.problem import Problem
from ai_memory.contract.search import SemanticState, SemanticStatus
from ai_memory.projects.project import Project
from ai_memory.search.query import Query
from ai_memory.search.semantic.nearness import Nearness
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.settings import SettingsTable
from ai_memory.wiki.indexer import Indexer
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.program import is_bundled

if TYPE_CHECKING:
    from ai_memory.search.semantic.vectors import Vectors

log = logging.getLogger(__name__)

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_INSTALL = (
    "The app bundle does not have it; install from source."
    if is_bundled()
    else f'In your clone, run `{sys.executable} -m pip install ".[semantic]"`, then try again.'
)
# Long enough for a page that was just written, and too short to notice behind a backlog.
_WAIT_SECONDS = 0.3


class SemanticSettings(SettingsTable):
    table = "semantic"

    enabled: bool = False
    model_folder: Path | None = None  # A copy of the model's files; nothing is downloaded then.


class Semantic:
    def __init__(self, folder: DataFolder, wiki: Wiki, report: Callable[[], None]) -> None:
        self._folder, self._wiki, self._report = folder, wiki, report
        self._lock = threading.RLock()
        self._preparing: threading.Thread | None = None
        self._running: tuple[Vectors, Indexer] | None = None
        self._enabled = False
        self._problem: Problem | None = None

    def start(self) -> None:
        try:
            settings = SemanticSettings.load(self._folder)
        except UserError as error:
            self._problem = Problem.of(error)
            return
        with self._lock:
            self._enabled, self._problem = settings.enabled, None
            if self._enabled and not self._running and not self._preparing:
                self._preparing = threading.Thread(
                    target=self._prepare, args=[settings], name="semantic", daemon=True
                )
                self._preparing.start()

    def close(self) -> None:
        with self._lock:
            running, self._running, self._enabled = self._running, None, False
            if running:
                running[0].stopping = True
        if running:
            running[1].close()

    def turn(self, *, on: bool) -> None:
        """Turning it off deletes the vectors, which would otherwise outlive deleted pages."""
        if on and not _is_installed():
            raise UserError("Semantic search is an extra that is not installed.", remedy=_INSTALL)
        SemanticSettings.save(self._folder, enabled=on)
        if on:
            self.start()
            self.catch_up()
        else:
            self.wipe()
        self._report()

    def wipe(self) -> None:
        """Delete the vectors. If semantic search is on, they are made again in the background."""
        self.close()
        shutil.rmtree(self._folder.index / "vectors", ignore_errors=True)
        self.start()

    def changed(self, project: Project, path: str) -> None:
        if running := self._running:
            running[1].changed(project, path)

    def catch_up(self) -> None:
        if running := self._running:
            running[1].catch_up()

    def nearness(self, query: Query) -> Nearness:
        """From the pages embedded so far. Search by words goes on whatever happens here."""
        if not (running := self._running) or not query.text.strip():
            return Nearness()
        vectors, follower = running
        with follower.settled(0 if follower.progress else _WAIT_SECONDS):
            pass
        try:
            return vectors.nearness(query.text, query.projects or self._wiki.projects())
        except Exception:
            log.info("The vectors are not usable", exc_info=True)
            follower.catch_up()
            return Nearness()

    def status(self) -> SemanticStatus:
        with self._lock:
            progress = self._running[1].progress if self._running else None
            state: SemanticState
            if self.problems():
                state = "failed"
            elif not self._enabled:
                state = "off"
            elif not self._running:
                state = "loading"
            else:
                state = "embedding" if progress else "ready"
            return {
                "enabled": self._enabled,
                "installed": _is_installed(),
                "state": state,
                "progress": {"done": progress.done, "total": progress.total} if progress else None,
            }

    def problems(self) -> list[Problem]:
        if (running := self._running) and (failure := running[1].failure):
            remedy = "Check the free space, then run `ai-memory reindex`."
            return [Problem(f"Pages could not be embedded: {failure}.", remedy)]
        return [self._problem] if self._problem else []

    def _prepare(self, settings: SemanticSettings) -> None:
        vectors = problem = None
        try:
            vectors = self._open(settings)
        except Exception as error:  # The network, the hub and ONNX Runtime share no error type.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            remedy = "Check the network and semantic.model_folder; run `ai-memory semantic on`."
            problem = Problem(
                f"The embedding model could not be loaded: {cause}.",
                remedy if _is_installed() else _INSTALL,
            )
        with self._lock:
            self._preparing = None
            if self._enabled:
                self._problem = problem
                if vectors:
                    self._running = vectors, Indexer(self._wiki, vectors, self._report)
                    self._running[1].start()
        self._report()

    def _open(self, settings: SemanticSettings) -> "Vectors":
        from ai_memory.search.semantic import model
        from ai_memory.search.semantic.vectors import Vectors

        # Outside index/, so that deleting the index never calls for the network.
        folder = self._folder.root / "models" / model.REPOSITORY.partition("/")[2]
        if settings.model_folder:
            folder = settings.model_folder.expanduser()
        elif not model.is_in(folder):
            model.download(folder)
        return Vectors(self._folder.index / "vectors", model.Model(folder).embed)


def _is_installed() -> bool:
    return all(map(importlib.util.find_spec, _LIBRARIES))
