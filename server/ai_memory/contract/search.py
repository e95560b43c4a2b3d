"""Hits, and the state of the indexes."""

from typing import Literal, TypedDict

from ai_memory.contract.common import ProblemView, Scope


class SearchFilters(TypedDict, total=False):
    """The optional query parameters of a search."""

    limit: int
    kind: str | None
    tier: str | None
    tag: str | None
    agent: str | None
    file: str | None
    path_prefix: str | None
    since: str | None
    until: str | None
    include_expired: bool
    pin_first: bool
    explain: bool


class SignalView(TypedDict):
    name: str
    score: float
    reason: str


class WeightView(TypedDict):
    factor: float
    reason: str
    flags: list[str]


class ExplanationView(TypedDict):
    signals: list[SignalView]
    weights: list[WeightView]


class HitView(Scope):
    path: str
    title: str
    snippet: str
    highlights: list[tuple[int, int]]  # Start and end in the snippet, in characters.
    kind: str
    tier: str
    agent: str | None
    tags: list[str]
    pinned: bool
    date: str
    score: float
    flags: list[str]
    explanation: ExplanationView | None
    server: str | None  # The team server that keeps the page.


class SearchResults(TypedDict):
    scope: Scope | None  # None if every project was searched.
    hits: list[HitView]
    problems: list[ProblemView]  # One for each team server that could not be searched.


class ProgressView(TypedDict):
    done: int
    total: int


SemanticState = Literal["off", "loading", "embedding", "ready", "failed"]


class SemanticStatus(TypedDict):
    enabled: bool
    installed: bool
    state: SemanticState
    progress: ProgressView | None


class SemanticReport(SemanticStatus):
    problems: list[ProblemView]


class IndexStatus(TypedDict):
    state: Literal["indexing", "ready", "failed"]
    progress: ProgressView | None
    semantic: SemanticStatus


class IndexReport(IndexStatus):
    pages: int
    problems: list[ProblemView]
