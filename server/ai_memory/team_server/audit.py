"""Who changed what: `audit.jsonl`, which is only ever appended to. It holds no captured text."""

import contextlib
import json
import threading
from collections import deque
from datetime import UTC, date, datetime

from ai_memory.contract.admin import AuditEntry
from ai_memory.projects.project import Project
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import append_lines, lines_in
from ai_memory.team_client.protocol import ROOT
from ai_memory_hooks.capture.redaction import clean


class Audit:
    def __init__(self, folder: DataFolder) -> None:
        self._file = folder.audit
        self._lock = threading.Lock()

    def record(
        self, user: str, action: str, project: Project | None = None, target: str = ""
    ) -> None:
        entry: AuditEntry = {
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "user": user or ROOT,
            "action": action,
            "project": str(project) if project else None,
            "target": clean(target[:300]),
        }
        with self._lock:
            append_lines(self._file, json.dumps(entry).encode() + b"\n")

    def query(
        self,
        *,
        limit: int,
        user: str | None = None,
        action: str | None = None,
        project: Project | None = None,
        since: date | None = None,
    ) -> list[AuditEntry]:
        """The newest entries that match, oldest first. `action` matches by its start."""
        found: deque[AuditEntry] = deque(maxlen=limit)
        for line in lines_in(self._file):
            with contextlib.suppress(ValueError):
                entry = json.loads(line)
                if (
                    user in (None, entry["user"])
                    and entry["action"].startswith(action or "")
                    and (not project or entry["project"] == str(project))
                    and entry["at"] >= str(since or "")
                ):
                    found.append(entry)
        return list(found)
