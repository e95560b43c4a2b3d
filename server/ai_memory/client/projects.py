"""Calls about folders: their projects, and whether they are captured."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.capture import CaptureChange, CaptureReport, RepositoryList
    from ai_memory.contract.projects import AtStart, MergeResult, MergeStarted, NoMerge, ProjectView


class ProjectCalls(Calls):
    def show(self, cwd: str) -> ProjectView:
        return self._request("GET", "/api/project", params={"cwd": cwd})

    def change(
        self, cwd: str, *, confirm: bool = False, at_start: AtStart | None = None
    ) -> ProjectView:
        params = {"cwd": cwd, "confirm": confirm, "at_start": at_start}
        return self._request("POST", "/api/project", params=params)

    def split(self, cwd: str) -> ProjectView:
        return self._request("POST", "/api/project/split", params={"cwd": cwd})

    def merge(
        self, cwd: str, *, source: str = "", target: str = "", rename: bool = False
    ) -> MergeStarted:
        merge = {"source": source, "target": target, "rename": rename}
        return self._request("POST", "/api/project/merge", merge, params={"cwd": cwd})

    def last_merge(self) -> MergeResult | NoMerge:
        return self._request("GET", "/api/project/merge")


class CaptureCalls(Calls):
    def change(self, change: CaptureChange) -> CaptureReport:
        return self._request("POST", "/api/capture", change)

    def repositories(self) -> RepositoryList:
        return self._request("GET", "/api/repositories")
