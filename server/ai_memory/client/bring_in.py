"""Calls that bootstrap and import."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ai_memory.client.transport import Calls

if TYPE_CHECKING:
    from ai_memory.contract.bring_in import (
        BootstrapPages,
        BootstrapSessions,
        BootstrapState,
        ImportReport,
    )
    from ai_memory.contract.common import Where


class BringInCalls(Calls):
    def bootstrap_state(self, cwd: str) -> BootstrapState:
        return self._request("GET", "/api/bootstrap", params={"cwd": cwd})

    def bootstrap_pages(
        self,
        cwd: str,
        *,
        notes: Mapping[str, str],
        since: float,
        exclude: Sequence[str],
        dry_run: bool,
        force: bool,
    ) -> BootstrapPages:
        body = {
            "cwd": cwd,
            "notes": notes,
            "since": since,
            "exclude": exclude,
            "dry_run": dry_run,
            "force": force,
        }
        return self._request("POST", "/api/bootstrap/pages", body, timeout=None)

    def bootstrap_sessions(
        self, transcripts: Sequence[Mapping[str, object]], *, dry_run: bool, force: bool
    ) -> BootstrapSessions:
        body = {"transcripts": transcripts, "dry_run": dry_run, "force": force}
        return self._request("POST", "/api/bootstrap/sessions", body, timeout=None)

    def import_folder(
        self,
        where: Where,
        folder: str,
        *,
        under: str = "",
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> ImportReport:
        body = {
            **where,
            "folder": folder,
            "under": under,
            "overwrite": overwrite,
            "dry_run": dry_run,
        }
        return self._request("POST", "/api/import", body, timeout=None)
