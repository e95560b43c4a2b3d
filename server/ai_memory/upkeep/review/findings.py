"""Lists what is wrong with a project's pages. It changes nothing."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ai_memory.projects.project import GLOBAL, Project
from ai_memory.upkeep import duplicates
from ai_memory.upkeep.aging.aging import Aging
from ai_memory.upkeep.extracts import Extracts, StatedClaim
from ai_memory.upkeep.opaque_ids import mark
from ai_memory.upkeep.outline import Outline
from ai_memory.upkeep.profile.preference import FOLDER as PROFILE_FOLDER
from ai_memory.upkeep.staleness.staleness import Drift, FileSighting, Staleness
from ai_memory.wiki.feedback import Remark
from ai_memory.wiki.links import Resolver
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import UserError

Kind = Literal["contradiction", "duplicate", "stale", "broken-link"]


@dataclass(frozen=True)
class Source:
    path: str
    title: str
    quote: str = ""
    side: str = ""  # Equal for the pages of a contradiction that agree.


@dataclass(frozen=True)
class Finding:
    id: str
    kind: Kind
    workspace: str
    project: str
    message: str
    pages: list[Source]  # Newest first.
    recurs: bool = False  # It is about a change, which can happen again.


class Findings:
    def __init__(
        self,
        wiki: Wiki,
        extracts: Extracts,
        staleness: Staleness,
        aging: Aging,
        clock: Callable[[], float],
    ) -> None:
        self._wiki, self._extracts, self._staleness = wiki, extracts, staleness
        self._aging, self._clock = aging, clock

    def of(self, project: Project) -> list[Finding]:
        """Records are left out: nobody can mend what happened."""
        now = self._clock()
        outlines = self._extracts.outlines(project)
        pages = {each.path: each for each in outlines if each.holds_at(now) and not each.is_record}
        contradictions = list(self._contradictions(project, pages))
        # Two pages that differ in one "not" are alike, but that is the lesser news.
        disputes = {frozenset(page.path for page in each.pages) for each in contradictions}
        return [
            *contradictions,
            *self._duplicates(project, pages, disputes),
            *self._stale(project, pages),
            *self._broken_links(project, pages),
        ]

    def drifts(self, page: Outline, sightings: list[FileSighting], *, use_git: bool) -> list[Drift]:
        drifts = self._staleness.drifts(page.project, page.path, sightings, use_git=use_git)
        return [drift for drift in drifts if _drift_id(page, drift) not in page.dismissed]

    def rivals(self, page: Outline) -> Iterator[StatedClaim]:
        """For each of the page's claims that is contradicted, the newest word against it."""
        for subject in self._extracts.disputed(page.project, page.path):
            said = self._extracts.said_of(subject, self._clock())
            own = [each.value for each in said if each.path == page.path]
            if own and _contradiction_id(said) not in page.dismissed:
                against = [each for each in said if each.value != own[0]]
                if page.project == GLOBAL and not page.path.startswith(PROFILE_FOLDER):
                    # A flag is quoted to all who read the page, and the profile is not theirs.
                    against = [each for each in against if not each.path.startswith(PROFILE_FOLDER)]
                yield from against[:1]

    def _contradictions(self, project: Project, pages: dict[str, Outline]) -> Iterator[Finding]:
        for subject in sorted(self._extracts.disputed(project)):
            said = [s for s in self._extracts.said_of(subject, self._clock()) if s.path in pages]
            identity = _contradiction_id(said)
            is_open = any(identity not in pages[each.path].dismissed for each in said)
            if is_open and len({each.value for each in said}) > 1:
                sources = [Source(s.path, pages[s.path].title, s.sentence, s.value) for s in said]
                yield _finding(identity, "contradiction", project, "These disagree.", sources)

    def _duplicates(
        self, project: Project, pages: dict[str, Outline], disputes: set[frozenset[str]]
    ) -> Iterator[Finding]:
        for paths in duplicates.groups_in(self._extracts.buckets(project, self._clock())):
            group = [pages[path] for path in paths if path in pages]
            group.sort(key=lambda page: (page.written_at, page.path), reverse=True)
            identity = mark("duplicate", project, *sorted(paths))
            is_open = any(identity not in page.dismissed for page in group)
            if is_open and len(group) > 1 and frozenset(paths) not in disputes:
                sources = [Source(page.path, page.title) for page in group]
                yield _finding(identity, "duplicate", project, "These say much the same.", sources)

    def _stale(self, project: Project, pages: dict[str, Outline]) -> Iterator[Finding]:
        sightings, remarks = self._extracts.sightings(project), self._aging.remarks()
        for path, page in pages.items():
            sources = [Source(path, page.title)]
            for drift in self.drifts(page, sightings.get(path, []), use_git=True):
                if drift.branch:
                    continue
                found = _finding(_drift_id(page, drift), "stale", project, f"It {drift}.", sources)
                yield replace(found, recurs=drift.change == "changed")
            for doubt in self._aging.warmth(page).doubts[-1:] if (project, path) in remarks else ():
                identity = mark("doubt", project, path, page.version)
                yield _finding(identity, "stale", project, f"It {doubted(doubt)}.", sources)

    def _broken_links(self, project: Project, pages: dict[str, Outline]) -> Iterator[Finding]:
        resolver = Resolver(self._wiki)
        for path, target in self._extracts.links(project):
            identity = mark("broken-link", project, path, target)
            if path not in pages or identity in pages[path].dismissed or _is_attachment(target):
                continue
            try:
                is_whole = resolver.resolve(Page(project, path, {}, "", b""), target) is not None
            except UserError:
                is_whole = False
            if not is_whole:
                message = f"It links to {target}, which is no page."
                sources = [Source(path, pages[path].title)]
                yield _finding(identity, "broken-link", project, message, sources)


def _drift_id(page: Outline, drift: Drift) -> str:
    return mark("stale", page.project, page.path, drift.file, drift.change)


def doubted(remark: Remark) -> str:
    reason = " ".join(remark.reason.split())[:160].rstrip(".")
    return f"was called {remark.signal} by {remark.author}" + (f": {reason}" if reason else "")


def _contradiction_id(said: list[StatedClaim]) -> str:
    """A new value is a new finding, and so is a new page, which has not dismissed it."""
    return mark(*sorted({f"{each.subject} {each.value}" for each in said}))


def _is_attachment(target: str) -> bool:
    suffix = posixpath.splitext(target)[1][1:].lower()
    return target.endswith("/") or (suffix[:1].isalpha() and len(suffix) <= 6 and suffix != "md")


def _finding(
    identity: str, kind: Kind, project: Project, message: str, sources: list[Source]
) -> Finding:
    return Finding(identity, kind, project.workspace, project.name, message, sources)
