"""Bootstrap and import."""

from typing import Literal, TypedDict

from ai_memory.contract.common import Scope

ImportOutcome = Literal["new", "updated", "unchanged"]


class BootstrapState(TypedDict):
    done: bool


class PageOutcome(TypedDict):
    path: str
    outcome: str  # new, updated, unchanged or kept


class BootstrapPages(Scope):
    server: str | None  # The team server that the pages went to.
    pages: list[PageOutcome]
    warnings: list[str]


class SessionOutcome(TypedDict):
    agent: str
    session_id: str
    outcome: str  # new, updated, unchanged, recorded, purged, empty or unreadable


class TranscriptOutcome(SessionOutcome):
    warning: str


class BootstrapSessions(TypedDict):
    sessions: list[TranscriptOutcome]


class BootstrapReport(BootstrapPages):
    """A whole bootstrap, which the client puts together from several answers."""

    dry_run: bool
    sessions: list[SessionOutcome]


class ImportedPage(Scope):
    server: str | None
    source: str
    path: str
    outcome: ImportOutcome
    relinked: bool
    redacted: bool


class LeftOut(TypedDict):
    path: str
    reason: str


class ImportReport(TypedDict):
    format: Literal["rust", "markdown"]
    dry_run: bool
    allowlist: bool
    pages: list[ImportedPage]
    left_out: list[LeftOut]
