"""A team server's users, grants and audit log."""

from typing import Literal, TypedDict

from ai_memory.contract.common import Scope

Level = Literal["read", "write"]


class KeyView(TypedDict):
    id: str
    created: str
    revoked: str | None


class UserView(TypedDict):
    name: str
    keys: list[KeyView]


class UserList(TypedDict):
    users: list[UserView]


class NewKey(TypedDict):
    name: str
    key: str


class RevokedKeys(TypedDict):
    name: str
    revoked: list[str]


class AccessView(Scope):
    restricted: bool
    grants: dict[str, Level]


class AuditEntry(TypedDict):
    at: str
    user: str
    action: str
    project: str | None
    target: str


class AuditLog(TypedDict):
    entries: list[AuditEntry]
