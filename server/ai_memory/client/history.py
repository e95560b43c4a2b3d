"""Calls about the history of files and days."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.common import Where
    from ai_memory.contract.history import Log, Why


class HistoryCalls(Calls):
    def why(
        self, where: Where, file: str, *, line: int | None = None, limit: int | None = None
    ) -> Why:
        params = {**where, "file": file, "line": line, "limit": limit}
        return self._request("GET", "/api/why", params=params)

    def log(
        self,
        where: Where,
        *,
        since: str | None = None,
        until: str | None = None,
        file: str | None = None,
        limit: int | None = None,
    ) -> Log:
        params = {**where, "since": since, "until": until, "file": file, "limit": limit}
        return self._request("GET", "/api/log", params=params)
