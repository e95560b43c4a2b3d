"""Users, their keys and their grants: `team.json`. A key is stored only as its hash."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import BaseModel, TypeAdapter

from ai_memory.common.names import folded
from ai_memory.contract.admin import Level
from ai_memory.projects.project import Project
from ai_memory.storage import credentials
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.json_file import JsonFile
from ai_memory_hooks.errors import ConflictError, NotFoundError, UserError

_NAME = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,30}[a-z0-9])?")
# These stand for the server's own user in the audit log and in claims.
_RESERVED_NAMES = ("root", "user")


class Key(BaseModel):
    digest: str
    created: datetime
    revoked: datetime | None = None

    @property
    def id(self) -> str:
        return self.digest[:8]


class User(BaseModel):
    keys: list[Key] = []


class ProjectAccess(BaseModel):
    restricted: bool = False
    grants: dict[str, Level] = {}


class _Stored(BaseModel):
    users: dict[str, User] = {}
    projects: dict[str, ProjectAccess] = {}


class Users:
    def __init__(self, folder: DataFolder) -> None:
        remedy = "Without it nobody's access is known. Correct it, or restore it from a backup."
        self._file = JsonFile(folder.users, TypeAdapter(_Stored), if_missing="{}", remedy=remedy)
        self._lock = threading.Lock()
        self._adopt(self._file.read())

    @property
    def by_name(self) -> dict[str, User]:
        return self._stored.users

    @property
    def projects(self) -> dict[str, ProjectAccess]:
        return self._stored.projects

    def user_with(self, digest: str) -> str | None:
        return self._by_digest.get(digest)

    def access_to(self, project: Project) -> ProjectAccess | None:
        """Names that are one folder on some disk have one set of grants."""
        return self._stored.projects.get(folded(str(project)))

    def add_user(self, name: str) -> str:
        """Return the user's first key. It is not kept, and cannot be shown again."""
        if not _NAME.fullmatch(name) or name in _RESERVED_NAMES:
            raise UserError(
                f"{name[:50]!r} cannot name a user.",
                remedy="Use up to 32 letters, digits, dots and hyphens, and not root or user.",
            )
        with self._changing() as stored:
            if name in stored.users:
                raise ConflictError(
                    f"There is a user {name} already.",
                    remedy=f"For another key, run `ai-memory user key {name}`.",
                )
            stored.users[name] = User()
            return _new_key(stored.users[name])

    def add_key(self, name: str) -> str:
        with self._changing() as stored:
            return _new_key(_user(stored, name))

    def revoke(self, name: str, key_id: str | None = None) -> list[str]:
        """One key, or all. The user stays, so that nobody else inherits their name and history."""
        with self._changing() as stored:
            keys = [k for k in _user(stored, name).keys if not k.revoked and key_id in (None, k.id)]
            if key_id and not keys:
                raise NotFoundError(f"{name} has no such key.", remedy="See `ai-memory user list`.")
            for key in keys:
                key.revoked = datetime.now(UTC)
        return [key.id for key in keys]

    def restrict(self, project: Project, *, restricted: bool) -> None:
        with self._changing() as stored:
            stored.projects.setdefault(
                folded(str(project)), ProjectAccess()
            ).restricted = restricted

    def grant(self, project: Project, name: str, level: Level | None) -> None:
        with self._changing() as stored:
            _user(stored, name)
            grants = stored.projects.setdefault(folded(str(project)), ProjectAccess()).grants
            grants.pop(name, None)
            grants |= {name: level} if level else {}

    def check_user(self, name: str) -> None:
        _user(self._stored, name)

    @contextmanager
    def _changing(self) -> Iterator[_Stored]:
        """Change a copy, so that what is in force is always what is on disk."""
        with self._lock:
            stored = self._stored.model_copy(deep=True)
            yield stored
            self._file.write(stored)
            self._adopt(stored)

    def _adopt(self, stored: _Stored) -> None:
        stored.projects = {folded(name): access for name, access in stored.projects.items()}
        self._stored = stored
        self._by_digest = {
            key.digest: name
            for name, user in stored.users.items()
            for key in user.keys
            if not key.revoked
        }


def _user(stored: _Stored, name: str) -> User:
    if name not in stored.users:
        raise NotFoundError(f"There is no user {name[:50]!r}.", remedy="See `ai-memory user list`.")
    return stored.users[name]


def _new_key(user: User) -> str:
    secret = credentials.new_secret()
    user.keys.append(Key(digest=credentials.digest(secret), created=datetime.now(UTC)))
    return secret
