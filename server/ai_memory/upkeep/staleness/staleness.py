"""Sights the files that a page cites when it is written, and holds them against the disk later.

Git is asked only while sighting, and for what became of a file that differs. So the check
itself is a `stat` a file, and is never out of date.
"""

import os
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ai_memory.projects.project import Project
from ai_memory.projects.registry import Projects
from ai_memory.storage.live_settings import stamp_of
from ai_memory.upkeep.opaque_ids import mark
from ai_memory.upkeep.outline import REVIEWED_AT
from ai_memory.upkeep.staleness import branches, sample
from ai_memory.upkeep.staleness.checkout import Past
from ai_memory.upkeep.staleness.citations import cited_files
from ai_memory.upkeep.staleness.sightings import Seen, SeenFiles, SightingStore
from ai_memory.wiki.page import Page
from ai_memory_hooks.capture.redaction import clean

_MOST_RENAMES = 10
_MOST_EARLIER_TEXTS = 5


class FileSighting(NamedTuple):
    file: str
    sample: bytes


@dataclass(frozen=True)
class Drift:
    file: str
    change: Literal["gone", "changed"]
    new_name: str = ""
    branch: str = ""  # One that has the file as the page saw it. The page is then not stale.

    def __str__(self) -> str:
        if self.branch:
            return f"cites {self.file} as it is on branch {self.branch}"
        if self.change == "changed":
            return f"cites {self.file}, which has changed a lot since"
        fate = f"renamed to {self.new_name}" if self.new_name else "deleted"
        return f"cites {self.file}, which has been {fate}"


class Staleness:
    def __init__(self, projects: Projects, store: SightingStore) -> None:
        self._projects, self._store = projects, store
        self._pasts: dict[str, Past] = {}
        self._renames: dict[str, tuple[object, dict[str, str]]] = {}

    def sight(self, page: Page, basis: str, *, is_record: bool) -> list[FileSighting]:
        """The cited files that were there when the page got the text that `basis` stands for.

        A record tells of changes to its files, so for it only their going counts.
        """
        if not (cited := cited_files(page, in_text=not is_record)):
            return []
        stored = self._store.read(page.project, page.path)
        seen = dict(stored.get(basis, {}))
        if roots := self._roots(page.project):
            for file in (file for file in cited if mark(file) not in seen):
                commit = "" if is_record or page.get(REVIEWED_AT) else cited[file]
                seen[mark(file)] = self._look_for(file, roots, commit, page.mtime_ns, is_record)
        # Earlier texts' sightings are kept for an undo. Nobody undoes a session.
        earlier = [] if is_record else [each for each in stored.items() if each[0] != basis]
        latest = dict([*earlier[-_MOST_EARLIER_TEXTS:], (basis, seen)])
        if seen and list(latest.items()) != list(stored.items()):
            self._store.write(page.project, page.path, latest)
        found = {file: seen.get(mark(file)) for file in cited}
        return [
            FileSighting(file, bytes.fromhex(each.sample)) for file, each in found.items() if each
        ]

    def keep(self, project: Project, path: str, basis: str, sightings: list[FileSighting]) -> None:
        """Takes over what format 1 kept only in the index."""
        if not self._store.read(project, path):
            seen: SeenFiles = {mark(file): Seen(then.hex()) for file, then in sightings}
            self._store.write(project, path, {basis: seen})

    def forget(self, project: Project, path: str) -> None:
        self._store.remove(project, path)

    def end_sighting(self) -> None:
        self._pasts.clear()

    def drifts(
        self, project: Project, path: str, sightings: list[FileSighting], *, use_git: bool
    ) -> list[Drift]:
        """A file that is intact in any checkout has not drifted. With no checkout, none has."""
        roots = self._roots(project) if sightings else []
        found = []
        for file, then in sightings if roots else ():
            places = (os.path.join(root, file) for root in roots)
            present = [(place, stamp) for place in places if (stamp := stamp_of(place))]
            if present and not (then and all(sample.is_much_changed(*p, then) for p in present)):
                continue
            if use_git:
                having = (branches.branch_with(r, file, then, is_gone=not present) for r in roots)
                branch = clean(next(filter(None, having), ""))
            else:
                branch = clean(self._other_branch_when_sighted(project, path, file, roots))
            if present:
                found.append(Drift(file, "changed", branch=branch))
            else:
                found.append(Drift(file, "gone", self._new_name(roots[0], file, use_git), branch))
        return found

    def _look_for(
        self, file: str, roots: list[str], commit: str, written_ns: int, is_record: bool
    ) -> Seen | None:
        for root in roots:
            past = self._pasts.setdefault(root, Past(root))
            if sighting := _sight(past, file, commit, written_ns, is_record):
                return Seen(sighting.sample.hex(), mark(branches.current_branch(root)))
        return None

    def _other_branch_when_sighted(
        self, project: Project, path: str, file: str, roots: list[str]
    ) -> str:
        """Without git, it is not known whether that branch has been merged since."""
        *_, latest = {}, *self._store.read(project, path).values()
        if not (seen := latest.get(mark(file))):
            return ""
        others = (branch for root in roots for branch in branches.other_branches(root))
        return next((branch for branch in others if mark(branch) == seen.branch), "")

    def _roots(self, project: Project) -> list[str]:
        checkouts = self._projects.checkouts()
        return [root for root in checkouts if checkouts[root] == project and os.path.isdir(root)]

    def _new_name(self, root: str, file: str, use_git: bool) -> str:
        stamp = [stamp_of(os.path.join(root, ".git", name)) for name in ("index", "logs/HEAD")]
        read_at, renames = self._renames.get(root, (None, {}))
        if use_git and read_at != stamp:
            self._renames[root] = stamp, (renames := Past(root).renames)
        for _ in range(_MOST_RENAMES):
            if not (file := renames.get(file, "")) or os.path.exists(os.path.join(root, file)):
                return clean(file)
        return ""


def _sight(
    past: Past, file: str, commit: str, written_ns: int, is_record: bool
) -> FileSighting | None:
    place, moment = os.path.join(past.root, file), written_ns / 1e9
    if commit and (committed_at := past.time_of(commit)):
        moment = min(moment, committed_at + 1)
    else:
        commit = ""
    if not (stamp := stamp_of(place)):
        return FileSighting(file, b"") if past.was_there_at(file, moment) else None
    if past.is_ignored(file):
        return None
    if is_record or not os.path.isfile(place):
        return FileSighting(file, b"")
    is_as_seen = stamp[0] <= written_ns
    # A page that names a commit may still have been written over uncommitted changes to it.
    content = sample.read(place) if is_as_seen else past.content(file, commit, moment)
    return FileSighting(file, sample.sample_of(content))
