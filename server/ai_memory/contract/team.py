"""A machine's team servers, and what they answer it."""

from typing import TypedDict


class SyncState(TypedDict):
    name: str
    user: str | None
    connected: bool
    backlog: int
    problem: str | None
    remedy: str | None


class TeamServerState(SyncState):
    # None for a server that events wait for but that was never added.
    url: str | None
    ca_file: str
    is_default: bool
    folders: list[str]


class TeamServerList(TypedDict):
    servers: list[TeamServerState]


class Joined(TypedDict):
    name: str
    url: str
    user: str | None  # None if the server could not be reached.
    key_in: str
    warnings: list[str]


class Me(TypedDict):
    user: str


class EventsReceipt(TypedDict):
    stored: int
    notice: str
