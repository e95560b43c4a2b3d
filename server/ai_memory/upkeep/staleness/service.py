"""Sights the files that a page cites when it is written, and holds them against the disk later.

Git is asked only while sighting, and for the new name of a file that has gone. So the check
itself is a `stat` a file, and is never out of date.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ai_memory.project import Project
from ai_memory.projects import Projects
from ai_memory.upkeep.live_settings import stamp_of
from ai_memory.upkeep.outline import REVIEWED_AT
from ai_memory.upkeep.staleness import sample
from ai_memory.upkeep.staleness.checkout import Past
from ai_memory.upkeep.staleness.citations import cited_files
from ai_memory.wiki.page import Page
from ai_memory_hooks.capture.redaction import clean

_MOST_RENAMES = 10


class Sighting(NamedTuple):
    file: str
    sample: bytes


@dataclass(frozen=True)
class Drift:
    file: str
    change: Literal["gone", "changed"]
    new_name: str = ""

    def __str__(self) -> str:
        if self.change == "changed":
            return f"cites {self.file}, which has changed a lot since"
        fate = f"renamed to {self.new_name}" if self.new_name else "deleted"
        return f"cites {self.file}, which has been {fate}"


class Staleness:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects
        self._pasts: dict[str, Past] = {}
        self._renames: dict[str, tuple[object, dict[str, str]]] = {}

    def sight(self, page: Page, known: Iterable[str], *, is_record: bool) -> list[Sighting]:
        """The cited files that were there when the page was written, but for those `known`.

        A record tells of changes to its files, so for it only their going counts.
        """
        cited = cited_files(page, in_text=not is_record)
        wanted = cited.keys() - set(known)
        found: dict[str, Sighting] = {}
        for root in self._roots(page.project) if wanted else ():
            past = self._pasts.setdefault(root, Past(root))
            for file in wanted - found.keys():
                commit = "" if is_record or page.get(REVIEWED_AT) else cited[file]
                if sighting := _sight(past, file, commit, page.mtime_ns, is_record):
                    found[file] = sighting
        return list(found.values())

    def end_sighting(self) -> None:
        self._pasts.clear()

    def drifts(self, project: Project, sightings: list[Sighting], *, use_git: bool) -> list[Drift]:
        """A file that is intact in any checkout has not drifted. With no checkout, none has."""
        roots = self._roots(project) if sightings else []
        found = []
        for file, then in sightings if roots else ():
            places = (os.path.join(root, file) for root in roots)
            present = [(place, stamp) for place in places if (stamp := stamp_of(place))]
            if not present:
                found.append(Drift(file, "gone", self._new_name(roots[0], file, use_git)))
            elif then and all(sample.is_much_changed(*each, then) for each in present):
                found.append(Drift(file, "changed"))
        return found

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


def _sight(past: Past, file: str, commit: str, written_ns: int, is_record: bool) -> Sighting | None:
    place, moment = os.path.join(past.root, file), written_ns / 1e9
    if commit and (committed_at := past.time_of(commit)):
        moment = min(moment, committed_at + 1)
    else:
        commit = ""
    if not (stamp := stamp_of(place)):
        return Sighting(file, b"") if past.was_there_at(file, moment) else None
    if past.is_ignored(file):
        return None
    if is_record or not os.path.isfile(place):
        return Sighting(file, b"")
    is_as_seen = stamp[0] <= written_ns
    # A page that names a commit may still have been written over uncommitted changes to it.
    content = sample.read(place) if is_as_seen else past.content(file, commit, moment)
    return Sighting(file, sample.sample_of(content))
