"""Calls about this machine's team servers, and about a team server's users."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.admin import AccessView, AuditLog, Level, NewKey, RevokedKeys, UserList
    from ai_memory.contract.common import Where
    from ai_memory.contract.team import Joined, TeamServerList


class TeamServerCalls(Calls):
    def states(self) -> TeamServerList:
        return self._request("GET", "/api/servers")

    def add(
        self,
        name: str,
        url: str,
        key: str,
        *,
        ca_file: str = "",
        is_default: bool = False,
        folders: Sequence[str] = (),
    ) -> Joined:
        server = {
            "name": name,
            "url": url,
            "key": key,
            "ca_file": ca_file,
            "is_default": is_default,
            "folders": folders,
        }
        return self._request("POST", "/api/servers", server)

    def remove(self, name: str) -> TeamServerList:
        return self._request("POST", "/api/servers/remove", {"name": name})

    def reload(self) -> TeamServerList:
        return self._request("POST", "/api/servers/reload")


class AdminCalls(Calls):
    """These need the server's token. For a team server, make one around its `ServerHttp`."""

    def users(self) -> UserList:
        return self._request("GET", "/api/admin/users")

    def add_user(self, name: str) -> NewKey:
        return self._request("POST", "/api/admin/users", {"name": name})

    def add_key(self, name: str) -> NewKey:
        return self._request("POST", "/api/admin/keys", {"name": name})

    def revoke_keys(self, name: str, key_id: str | None = None) -> RevokedKeys:
        return self._request("POST", "/api/admin/keys/revoke", {"name": name, "key_id": key_id})

    def access(self, where: Where) -> AccessView:
        return self._request("GET", "/api/admin/access", params=where)

    def restrict(self, where: Where, *, restricted: bool) -> AccessView:
        return self._request("POST", "/api/admin/access", {"restricted": restricted}, params=where)

    def grant(self, where: Where, name: str, level: Level | None) -> AccessView:
        """With no level, the user's grant is taken away."""
        grant = {"name": name, "level": level}
        return self._request("POST", "/api/admin/grants", grant, params=where)

    def audit(
        self,
        where: Where,
        *,
        user: str | None = None,
        action: str | None = None,
        since: str | None = None,
        limit: int | None = None,
    ) -> AuditLog:
        params = {**where, "user": user, "action": action, "since": since, "limit": limit}
        return self._request("GET", "/api/admin/audit", params=params)
