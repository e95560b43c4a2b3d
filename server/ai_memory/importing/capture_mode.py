"""Someone who recorded only chosen repositories must not have all recorded after moving here."""

from ai_memory.importing.source import Source
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.choices import ALLOWLIST, set_mode

_FILE = "capture-mode"  # The Rust tool's name for it, and ours.


def carry_allowlist(folder: DataFolder, source: Source, *, dry_run: bool) -> bool:
    """Says whether it is taken over. A mode that was chosen here stays."""
    theirs = source.root / _FILE
    if not source.is_rust or not theirs.is_file() or (folder.root / _FILE).exists():
        return False
    if theirs.read_text("utf-8-sig", "replace").strip().lower() != ALLOWLIST:
        return False
    if not dry_run:
        set_mode(str(folder.root), ALLOWLIST)
    source.left_out = [each for each in source.left_out if each["path"] != _FILE]
    return True
