"""What readers said about pages: `feedback.jsonl` in the data folder, one remark a line."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ai_memory.data_folder import DataFolder
from ai_memory.wiki.page import Page
from ai_memory_hooks.capture.redaction import redact
from ai_memory_hooks.capture.small_files import owner_only

Signal = Literal["helpful", "not_helpful", "stale", "wrong"]


@dataclass(frozen=True)
class Remark:
    at: str
    workspace: str
    project: str
    path: str
    version: str
    signal: Signal
    reason: str
    author: str


def file_of(folder: DataFolder) -> Path:
    return folder.root / "feedback.jsonl"


def record(folder: DataFolder, page: Page, signal: Signal, reason: str, *, author: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    place = page.project.workspace, page.project.name, page.path
    remark = Remark(now, *place, page.version, signal, redact(reason), author)
    with open(file_of(folder), "a+b", opener=owner_only) as file:
        # After a crash the last line may be cut short, and must not swallow this one.
        file.seek(max(0, file.tell() - 1))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(start + json.dumps(asdict(remark)).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def remarks(folder: DataFolder) -> Iterator[Remark]:
    with contextlib.suppress(FileNotFoundError), open(file_of(folder), "rb") as file:
        for line in file:
            with contextlib.suppress(ValueError, TypeError):
                yield Remark(**json.loads(line))


def doubts(folder: DataFolder, page: Page) -> list[Remark]:
    """Remarks that the page, as it now reads, is stale or wrong."""
    subject = page.project.workspace, page.project.name, page.path, page.version
    return [
        remark
        for remark in remarks(folder)
        if (remark.workspace, remark.project, remark.path, remark.version) == subject
        and remark.signal in ("stale", "wrong")
    ]
