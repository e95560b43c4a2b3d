"""Workstreams."""

from typing import TypedDict

from ai_memory.contract.common import Scope


class WorkstreamView(Scope):
    id: str
    name: str
    title: str
    worktree: str
    cwd: str
    agent: str
    agent_name: str
    agents: list[str]
    sessions: list[str]
    running: bool
    last_at: str


class WorkstreamList(TypedDict):
    workstreams: list[WorkstreamView]
