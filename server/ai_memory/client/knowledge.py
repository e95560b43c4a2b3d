"""Calls about suggested knowledge and recall."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.common import Where
    from ai_memory.contract.knowledge import RecallState, SuggestionList, ToldList


class KnowledgeCalls(Calls):
    def suggestions(self, where: Where) -> SuggestionList:
        """Of every project, if `where` is empty."""
        return self._request("GET", "/api/suggestions", params=where)

    def recall(self) -> RecallState:
        return self._request("GET", "/api/recall")

    def switch_recall(self, *, enabled: bool) -> RecallState:
        return self._request("POST", "/api/recall", {"enabled": enabled})

    def told(self, session: str) -> ToldList:
        return self._request("GET", "/api/recall/told", params={"session": session})
