"""What a search answers."""

from dataclasses import asdict, dataclass

from ai_memory.common.json_object import Json
from ai_memory.projects.project import Project
from ai_memory.wiki.disk import PageKey


@dataclass(frozen=True)
class Signal:
    """One reason for a rank, and what it added to the score."""

    name: str
    score: float
    reason: str


@dataclass(frozen=True)
class Weight:
    """A factor on a page's score that does not depend on the question."""

    factor: float
    reason: str
    flags: tuple[str, ...] = ()  # Reasons to doubt the page, which its hit carries.


@dataclass(frozen=True)
class Explanation:
    """The score is the sum of the signals, times each weight."""

    signals: list[Signal]
    weights: list[Weight]


@dataclass(frozen=True, kw_only=True)
class Hit:
    workspace: str
    project: str
    path: str
    title: str
    snippet: str
    highlights: list[tuple[int, int]]  # Start and end in the snippet, in characters.
    kind: str
    tier: str
    agent: str | None
    tags: list[str]
    pinned: bool
    date: str  # ISO 8601.
    score: float
    flags: list[str]
    explanation: Explanation | None

    @property
    def key(self) -> PageKey:
        return Project(self.workspace, self.project), self.path

    def to_json(self) -> Json:
        return asdict(self) if self.explanation else dict(vars(self))
