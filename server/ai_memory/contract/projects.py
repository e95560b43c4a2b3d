"""A folder's project, and merges."""

from typing import Literal, TypedDict

from ai_memory.contract.common import Scope

AtStart = Literal["claim", "offer"]


class ProjectView(Scope):
    worktree: str
    main: str
    resolved_by: str  # marker, remote or path
    unconfirmed: str | None  # The project that the marker names, until the user agrees.
    origin: str
    machine: str
    folder: str
    server: str | None
    at_start: AtStart
    checkouts: list[str]
    relatives: dict[str, str]  # Projects that may be the same one, each with the reason.


class MergeStarted(TypedDict):
    id: str | None  # None if there is nothing to do.


class NoMerge(TypedDict):
    id: None


class MergeResult(TypedDict):
    id: str
    source: str
    target: str
    pages: int
    kept_both: dict[str, str]  # The new paths of files whose own were taken, by their old paths.
    is_restricted: bool
    problem: str  # Empty if it worked.
    remedy: str
