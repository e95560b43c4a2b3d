"""Finds in an agent's own transcript what its payloads leave out."""

import os

from ai_memory_hooks.capture import quick_json

_TAIL_BYTES = 1024 * 1024


def last_record(path: str, kind: str) -> dict[str, object]:
    """The newest record of that `type` in a JSON Lines file, or an empty one."""
    if not os.path.isfile(path):
        return {}
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).decode(errors="replace").split("\n")
    except OSError:
        return {}
    for line in reversed(lines):
        try:
            if kind in line and (record := quick_json.loads(line)).get("type") == kind:
                return record
        except ValueError:
            continue  # Cut by the window, or still being written.
    return {}
