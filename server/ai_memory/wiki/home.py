"""Each project's home page: a way in for someone who browses the vault."""

import contextlib
import heapq
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from ai_memory.common import names
from ai_memory.common.threads import DelayedJob
from ai_memory.projects.project import Project
from ai_memory.wiki import editing
from ai_memory.wiki.catalog import Catalog
from ai_memory.wiki.disk import WikiDisk, address_of
from ai_memory.wiki.page import Page
from ai_memory_hooks.errors import UserError

_DELAY_SECONDS = 1.0
# Listing takes longer in a large project, so it is done less often there.
_DELAY_SECONDS_PER_PAGE = 0.0001
_PAGES_PER_FOLDER = 25
_MAX_FOLDERS = 30
# What was chosen to be remembered comes before what was merely recorded.
_FOLDER_ORDER = {"_rules": 0, "decisions": 1, "gotchas": 2, "handoffs": 4, "sessions": 5}


def wikilink(project: Project, path: str, label: str) -> str:
    """A link by full path, which Obsidian cannot take for a namesake in another project."""
    label = " ".join(re.sub(r"[\[\]|]", " ", label).split())
    return f"[[{project}/{path[:-3]}|{label}]]"


def by_folder(paths: list[str]) -> dict[str, list[str]]:
    """Paths under their top folder ("" for none), the folders in the order to show them."""
    folders = defaultdict(list)
    for path in paths:
        folders[path.partition("/")[0] if "/" in path else ""].append(path)
    return dict(sorted(folders.items(), key=lambda item: (_FOLDER_ORDER.get(item[0], 3), item[0])))


class HomePages:
    def __init__(
        self, disk: WikiDisk, catalog: Catalog, find: Callable[[Project, str], Page | None]
    ) -> None:
        self._disk = disk
        self._catalog = catalog
        self._find = find
        self._stale: set[Project] = set()
        self._refreshing = threading.Lock()
        self._job = DelayedJob("wiki-home", self.flush)

    def start(self) -> None:
        self._job.start()

    def close(self) -> None:
        self._job.stop()

    def touch(self, project: Project) -> None:
        self._stale.add(project)
        self._job.run_within(
            _DELAY_SECONDS + _DELAY_SECONDS_PER_PAGE * self._catalog.count(project)
        )

    def flush(self) -> None:
        with self._refreshing:
            for project in self._stale.copy():
                self._stale.remove(project)
                # The project's folder may be going away or read-only; the page is only a help.
                with contextlib.suppress(UserError, OSError):
                    self._refresh(project)

    def _refresh(self, project: Project) -> None:
        mtimes = self._catalog.mtimes(project)
        content = editing.generated({"type": "Home"}, "\n".join(self._lines(project, mtimes)))
        address = address_of(project, names.HOME)
        self._disk.status(address)
        old = self._disk.content(address)
        if old is not None and not editing.is_as_generated(old):
            return
        wanted = content if mtimes else None
        if wanted != old and (self._disk.root / address).parent.is_dir():
            self._disk.put(address, wanted)

    def _lines(self, project: Project, mtimes: Mapping[str, int]) -> Iterator[str]:
        yield f"# {project.name}\n\nai-memory keeps this page up to date until you edit it."
        for folder, paths in list(by_folder(list(mtimes)).items())[:_MAX_FOLDERS]:
            yield f"\n## {folder.strip('_').capitalize() or 'Pages'}\n"
            for path in heapq.nlargest(_PAGES_PER_FOLDER, paths, key=mtimes.__getitem__):
                page = self._find(project, path)
                yield f"- {wikilink(project, path, page.title if page else path)}"
            if len(paths) > _PAGES_PER_FOLDER:
                yield f"- and {len(paths) - _PAGES_PER_FOLDER:,} older"
