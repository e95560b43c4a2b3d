"""Which pages exist and when each changed, kept in memory so that no write lists a folder."""

import threading

from ai_memory.common import names
from ai_memory.projects.project import Project
from ai_memory.wiki.disk import WikiDisk, address_of


class _Listing:
    def __init__(self) -> None:
        self.mtimes: dict[str, int] = {}
        # Only pages and folders whose name is not already folded, which are few.
        self.spellings: dict[str, str] = {}
        self.folders: set[str] = set()

    def add(self, path: str, mtime_ns: int) -> None:
        self.mtimes[path] = mtime_ns
        self._spell(path)
        while (path := path.rpartition("/")[0]) and path not in self.folders:
            self.folders.add(path)
            self._spell(path)

    def _spell(self, path: str) -> None:
        if (folded := names.folded(path)) != path:
            self.spellings[folded] = path


class Catalog:
    """A project's folder is listed when it is first asked about."""

    def __init__(self, disk: WikiDisk) -> None:
        self._disk = disk
        self._lock = threading.Lock()
        self._listings: dict[Project, _Listing] = {}

    def mtimes(self, project: Project) -> dict[str, int]:
        with self._lock:
            return self._listing(project).mtimes.copy()

    def count(self, project: Project) -> int:
        with self._lock:
            return len(self._listing(project).mtimes)

    def note(self, project: Project, path: str, mtime_ns: int | None) -> None:
        with self._lock:
            listing = self._listing(project)
            if mtime_ns is None:
                listing.mtimes.pop(path, None)
            else:
                listing.add(path, mtime_ns)

    def spelling(self, project: Project, path: str) -> str:
        """`path` in the letter case of the page, or else of the folders, that exist."""
        with self._lock:
            listing = self._listing(project)
            for candidate in _candidates(listing, path):
                if candidate in listing.mtimes:
                    return candidate
            folder = path
            while folder := folder.rpartition("/")[0]:
                for candidate in _candidates(listing, folder):
                    known = candidate in listing.folders
                    if known and (self._disk.root / address_of(project, candidate)).is_dir():
                        return candidate + path[len(folder) :]
            return path

    def differences(self, folder: str) -> set[str]:
        """Addresses in or under a folder ("" for all) where the disk differs from the catalog."""
        prefix = f"{folder}/" if folder else ""
        with self._lock:
            known = {
                address: mtime_ns
                for project, listing in self._listings.items()
                if f"{project}/".startswith(prefix) or prefix.startswith(f"{project}/")
                for path, mtime_ns in listing.mtimes.items()
                if (address := f"{project}/{path}").startswith(prefix)
            }
        changed = {
            address
            for address, found in self._disk.walk(folder)
            if known.pop(address, None) != found.st_mtime_ns
        }
        return changed | known.keys()

    def _listing(self, project: Project) -> _Listing:
        if project not in self._listings:
            listing = _Listing()
            folder = address_of(project)
            for address, found in self._disk.walk(folder):
                if (path := address[len(folder) + 1 :]) != names.HOME:
                    listing.add(path, found.st_mtime_ns)
            self._listings[project] = listing
        return self._listings[project]


def _candidates(listing: _Listing, path: str) -> tuple[str, ...]:
    folded = names.folded(path)
    return path, folded, listing.spellings.get(folded, folded)
