"""Calls about search and its indexes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.common import Where
    from ai_memory.contract.search import (
        IndexReport,
        IndexStatus,
        SearchFilters,
        SearchResults,
        SemanticReport,
    )


class SearchCalls(Calls):
    def find(
        self, where: Where, text: str, *, everywhere: bool = False, **filters: Unpack[SearchFilters]
    ) -> SearchResults:
        params = {**where, **filters, "q": text, "global": everywhere}
        return self._request("GET", "/api/search", params=params)

    def reindex(self) -> IndexStatus:
        return self._request("POST", "/api/reindex")

    def index_state(self, wait: float = 0) -> IndexReport:
        """Answers once the index is ready, or after `wait` seconds."""
        return self._request("GET", "/api/reindex", params={"wait": wait})

    def semantic_state(self) -> SemanticReport:
        return self._request("GET", "/api/semantic")

    def turn_semantic(self, *, on: bool) -> SemanticReport:
        return self._request("POST", "/api/semantic", {"enabled": on})
