"""Retention is worked out when asked for, from plain files. Nothing sweeps, so nothing is lost."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ai_memory.projects.project import Project
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.live_settings import LiveSettings, stamp_of
from ai_memory.upkeep.aging.reading import ReadLog
from ai_memory.upkeep.aging.retention import DecaySettings, retention
from ai_memory.upkeep.opaque_ids import mark, page_mark
from ai_memory.upkeep.outline import Outline
from ai_memory.wiki import feedback
from ai_memory.wiki.disk import PageKey
from ai_memory.wiki.feedback import Remark

_LEAST_SALIENCE, _MOST_SALIENCE, _STEP = 0.25, 2.0, 0.25

Remarks = dict[PageKey, list[Remark]]


@dataclass(frozen=True)
class Warmth:
    retention: float
    salience: float
    is_cold: bool
    doubts: list[Remark]  # Remarks that the page, as it now reads, is stale or wrong.


class Aging:
    def __init__(self, folder: DataFolder, clock: Callable[[], float]) -> None:
        self._folder, self._clock = folder, clock
        self._feedback_file = str(folder.feedback)
        self._reads = ReadLog(folder.root / "upkeep" / "reads.jsonl")
        self._remarks: tuple[object, Remarks] = None, {}
        self.settings = LiveSettings(folder, DecaySettings)

    def note_read(self, project: Project, path: str, reader: str) -> None:
        self._reads.note(page_mark(project, path), mark(reader), self._clock())

    def warmth(self, page: Outline) -> Warmth:
        salience, doubts = 1.0, []
        for remark in self.remarks().get((page.project, page.path), ()):
            if remark.signal in ("helpful", "not_helpful"):
                step = _STEP if remark.signal == "helpful" else -_STEP
                salience = min(_MOST_SALIENCE, max(_LEAST_SALIENCE, salience + step))
            elif remark.version == page.version:  # An edit answers the doubt.
                salience = _LEAST_SALIENCE
                doubts.append(remark)
        settings, reads = self.settings(), self._reads.of(page_mark(page.project, page.path))
        score = retention(settings, page.tier, page.written_at, reads, salience, self._clock())
        return Warmth(score, salience, score < settings.cold_threshold and not page.pinned, doubts)

    def remarks(self) -> Remarks:
        if (stamp := stamp_of(self._feedback_file)) != self._remarks[0]:
            found = defaultdict(list)
            for remark in feedback.remarks(self._folder):
                found[Project(remark.workspace, remark.project), remark.path].append(remark)
            self._remarks = stamp, dict(found)
        return self._remarks[1]
