"""Who changed what: `audit.jsonl`, which is only ever appended to. It holds no captured text."""

import contextlib
import json
import os
import threading
from collections import deque
from datetime import UTC, date, datetime
from typing import Any

from ai_memory.data_folder import DataFolder
from ai_memory.project import Project
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.capture.small_files import owner_only

ROOT = "root"


class Audit:
    def __init__(self, folder: DataFolder) -> None:
        self._file = folder.root / "audit.jsonl"
        self._lock = threading.Lock()

    def record(
        self, user: str, action: str, project: Project | None = None, target: str = ""
    ) -> None:
        entry = {
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "user": user or ROOT,
            "action": action,
            "project": project and str(project),
            "target": clean(target[:300]),
        }
        with self._lock, open(self._file, "a+b", opener=owner_only) as file:
            # A line that a crash cut short must not swallow this one.
            file.seek(max(file.tell() - 1, 0))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + json.dumps(entry).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def query(
        self,
        *,
        limit: int,
        user: str | None = None,
        action: str | None = None,
        project: Project | None = None,
        since: date | None = None,
    ) -> list[dict[str, Any]]:
        """The newest entries that match, oldest first. `action` matches by its start."""
        found: deque[dict[str, Any]] = deque(maxlen=limit)
        with contextlib.suppress(FileNotFoundError), self._file.open("rb") as lines:
            for line in lines:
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
