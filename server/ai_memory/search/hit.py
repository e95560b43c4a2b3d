"""What a search answers."""

from dataclasses import dataclass

from ai_memory.contract.search import ExplanationView, HitView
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

    def to_json(self) -> ExplanationView:
        return {
            "signals": [
                {"name": signal.name, "score": signal.score, "reason": signal.reason}
                for signal in self.signals
            ],
            "weights": [
                {"factor": weight.factor, "reason": weight.reason, "flags": list(weight.flags)}
                for weight in self.weights
            ],
        }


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

    def to_json(self) -> HitView:
        return {
            "workspace": self.workspace,
            "project": self.project,
            "path": self.path,
            "title": self.title,
            "snippet": self.snippet,
            "highlights": self.highlights,
            "kind": self.kind,
            "tier": self.tier,
            "agent": self.agent,
            "tags": self.tags,
            "pinned": self.pinned,
            "date": self.date,
            "score": self.score,
            "flags": self.flags,
            "explanation": self.explanation.to_json() if self.explanation else None,
            "server": None,
        }
