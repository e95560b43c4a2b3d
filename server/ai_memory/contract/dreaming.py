"""Dreaming."""

from typing import TypedDict

from ai_memory.contract.common import ProblemView
from ai_memory.contract.upkeep import UndoableChange


class DreamStatus(TypedDict):
    enabled: bool
    provider: str
    model: str
    base_url: str
    daily_tokens: int
    tokens_today: int
    running: bool
    problems: list[ProblemView]


class GroupProject(TypedDict):
    workspace: str
    name: str


class GroupView(TypedDict):
    project: GroupProject
    topic: str
    paths: list[str]


class DreamReport(TypedDict):
    groups: list[GroupView]
    most_tokens: int
    tokens: int
    change: UndoableChange | None
    stopped: ProblemView | None
