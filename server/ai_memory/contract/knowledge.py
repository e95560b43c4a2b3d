"""Suggested knowledge, and what sessions were told."""

from typing import Literal, TypedDict

from ai_memory.contract.common import Scope

KnowledgeKind = Literal["rule", "decision", "gotcha", "lesson"]
ToldMoment = Literal["start", "prompt", "failure", "edit"]


class SuggestionView(Scope):
    id: str  # For `POST /api/review`.
    kind: KnowledgeKind
    title: str
    text: str  # The Markdown that its page would have, after the title.
    at: str
    agent: str
    session: str


class SuggestionList(TypedDict):
    suggestions: list[SuggestionView]  # In each project, newest first.


class ToldView(TypedDict):
    at: str
    moment: ToldMoment
    # These three are None if the page has since been deleted or moved.
    path: str | None
    title: str | None
    kind: str | None


class ToldList(Scope):
    told: list[ToldView]  # Oldest first.


class RecallState(TypedDict):
    enabled: bool
