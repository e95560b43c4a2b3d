"""The small places outside the journal, the wiki and the index where text can linger."""

import contextlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from ai_memory.data_folder import DataFolder
from ai_memory.files import TEMPORARY_PREFIX, write_atomically
from ai_memory.upkeep.purge.plan import PurgePlan
from ai_memory.wiki import feedback
from ai_memory.wiki.repository import Repository
from ai_memory_hooks.locations import NOTICES, PARSED_MARKERS, UNGREETED


def remove_traces(folder: DataFolder, plan: PurgePlan) -> None:
    named = [json.dumps(name).encode() for name in plan.session_ids]
    # The spool has been drained, but for what a killed hook left half written.
    _remove_holding([*folder.set_aside.glob("*"), *folder.spool.glob(".*")], named)
    for key in plan.sessions:
        for kind in (NOTICES, UNGREETED):
            (folder.run / kind / key).unlink(missing_ok=True)
    names = [address.rpartition("/")[2].encode(errors="replace") for address in plan.pages]
    _remove_holding(folder.run.glob(f"{NOTICES}/*"), names)
    _remove_feedback(folder, plan)
    _blank_audit(folder.audit, plan)
    state = Repository(folder.wiki).state_folder
    for file in (*state.glob("queue/*.damaged"), *folder.index.glob(f"{TEMPORARY_PREFIX}*")):
        file.unlink(missing_ok=True)
    for log in folder.log.parent.glob("*"):
        if log.is_file():  # Emptied, since it is open.
            log.write_bytes(b"")
    if plan.folders:
        shutil.rmtree(folder.run / PARSED_MARKERS, ignore_errors=True)


def remove_half_written(folder: DataFolder, server_started_at: float) -> None:
    """What killed servers left, which may hold any text. Newer files are being written."""
    for file in folder.root.rglob(f"{TEMPORARY_PREFIX}*"):
        with contextlib.suppress(FileNotFoundError):
            if file.is_file() and file.stat().st_mtime < server_started_at:
                file.unlink()


def _remove_holding(files: Iterable[Path], texts: list[bytes]) -> None:
    for file in files:
        try:
            content = file.read_bytes()
        except OSError:
            continue
        if any(text in content for text in texts):
            file.unlink(missing_ok=True)


def _remove_feedback(folder: DataFolder, plan: PurgePlan) -> None:
    remarks = list(feedback.remarks(folder))
    kept = [r for r in remarks if not plan.covers(f"{r.workspace}/{r.project}/{r.path}")]
    if len(kept) < len(remarks):
        feedback.keep_only(folder, kept)


def _blank_audit(file: Path, plan: PurgePlan) -> None:
    """A team's record of who changed something stays, but not what it was called."""
    lines = file.read_bytes().splitlines() if file.exists() else []
    blanked = [_without_target(line, plan) for line in lines]
    if blanked != lines:
        write_atomically(file, b"\n".join([*blanked, b""]))


def _without_target(line: bytes, plan: PurgePlan) -> bytes:
    with contextlib.suppress(ValueError, LookupError, TypeError):
        entry = json.loads(line)
        if plan.covers(f"{entry['project']}/{entry['target']}"):
            return json.dumps(entry | {"target": "(purged)"}).encode()
    return line
