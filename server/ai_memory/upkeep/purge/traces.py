"""The small places outside the journal, the wiki and the index where text can linger."""

import contextlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.file_tree import files_under
from ai_memory.storage.files import TEMPORARY_PREFIX, is_half_written_by_another, write_atomically
from ai_memory.upkeep.purge.phrases import Phrases
from ai_memory.upkeep.purge.plan import PurgePlan
from ai_memory.wiki import feedback
from ai_memory.wiki.git.repository import Repository
from ai_memory_hooks.locations import NOTICES, PARSED_MARKERS, UNGREETED


def remove_traces(folder: DataFolder, plan: PurgePlan) -> None:
    named = [json.dumps(name).encode() for name in plan.session_ids]
    # The spool has been drained, but for what a killed hook left half written.
    _remove_holding([*folder.set_aside.glob("*"), *folder.spool.glob(".*")], named)
    for key in plan.sessions:
        for kind in (NOTICES, UNGREETED):
            (folder.run / kind / key).unlink(missing_ok=True)
    _remove_holding(folder.run.glob(f"{NOTICES}/*"), _page_names(plan))
    _remove_feedback(folder, plan)
    _blank_audit(folder.audit, plan)
    state = Repository(folder.wiki).state_folder
    for file in state.glob("queue/*.damaged"):
        file.unlink(missing_ok=True)
    for log in folder.log.parent.glob("*"):
        if log.is_file():  # Emptied, since it is open.
            log.write_bytes(b"")
    if plan.folders:
        shutil.rmtree(folder.run / PARSED_MARKERS, ignore_errors=True)


def remove_half_written(folder: DataFolder, plan: PurgePlan, server_started_at: float) -> None:
    """What a killed server or a killed `restore` left, which may hold any text."""
    for unpacked in folder.root.glob(f"{TEMPORARY_PREFIX}*"):
        if unpacked.is_dir():  # No restore runs while a server holds the lock.
            shutil.rmtree(unpacked)
    phrases = Phrases(plan.phrases)
    only_the_servers = (folder.wiki, folder.journal, folder.index, folder.root / "upkeep")
    for file in files_under(folder.root):
        if not is_half_written_by_another(file):
            continue
        with contextlib.suppress(FileNotFoundError):
            # Elsewhere, a command may be saving settings at this moment.
            if (
                any(map(file.is_relative_to, only_the_servers))
                or file.stat().st_mtime < server_started_at
                or phrases.found_in(content := file.read_bytes())
                or any(name in content for name in _page_names(plan))
            ):
                file.unlink()


def _page_names(plan: PurgePlan) -> list[bytes]:
    return [address.rpartition("/")[2].encode(errors="replace") for address in plan.pages]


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
