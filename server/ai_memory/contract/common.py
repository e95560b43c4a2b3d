"""Parts that the answers of several topics have."""

from typing import TypedDict


class Scope(TypedDict):
    workspace: str
    project: str


class Where(TypedDict, total=False):
    """How a request names a project: by a folder, or by name."""

    cwd: str | None
    workspace: str | None
    project: str | None
    server: str | None  # A team server, or `local`. It overrules the routing.


class ProblemView(TypedDict):
    """Also the body of every refusal."""

    problem: str
    remedy: str


class Empty(TypedDict):
    pass
