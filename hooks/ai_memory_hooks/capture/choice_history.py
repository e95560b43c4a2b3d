"""When each of the user's choices held. No hook reads this, so it may grow.

A state has `mode`, `paused` and `folders`. A line of the file has `at`, and what changed then.
"""

import json
import math
import os
from typing import Any

from ai_memory_hooks import small_files
from ai_memory_hooks.errors import UserError

FILE = "capture-history.jsonl"

State = dict[str, Any]
_BEFORE_ANY_CHOICE: State = {"mode": "denylist", "paused": False, "folders": {}}


def add(data_dir: str, present: State, since: float) -> None:
    """Note the present state, if it is news. The caller holds the lock on the choices."""
    path = os.path.join(data_dir, FILE)
    try:
        changes = _read(path)
    except UserError:
        return  # A damaged history must never keep the user from turning capture off.
    if missing := _missing_changes(changes, present, since):
        text = "".join(json.dumps(change) + "\n" for change in changes + missing)
        small_files.write(path, text, durable=True)


def spans(data_dir: str, present: State, since: float) -> list[tuple[float, float, State]]:
    """Each state with its start and end. They overlap only where the clock was set back."""
    changes = _read(os.path.join(data_dir, FILE))
    changes += _missing_changes(changes, present, since)
    times = [change["at"] for change in changes[1:]]
    return list(zip([-math.inf, *times], [*times, math.inf], _states(changes), strict=True))


def _missing_changes(changes: list[State], present: State, since: float) -> list[State]:
    missing = [] if changes else [{"at": 0, **_first_state(present, since)}]
    last = _states(changes + missing)[-1]
    if last != present:
        missing.append({"at": since, **_difference(last, present)})
    return missing


def _first_state(present: State, since: float) -> State:
    """Of choices older than the history, only the last edit is dated. Assume the least capture."""
    if not since:
        return present
    turned_off = {
        folder: chosen
        for folder, chosen in present["folders"].items()
        if chosen.get("capture") is False
    }
    return {"mode": "allowlist", "paused": False, "folders": turned_off}


def _difference(old: State, new: State) -> State:
    changed = {key: new[key] for key in ("mode", "paused") if new[key] != old[key]}
    for folder in old["folders"] | new["folders"]:
        chosen = new["folders"].get(folder)
        if chosen != old["folders"].get(folder):
            changed.setdefault("folders", {})[folder] = chosen
    return changed


def _states(changes: list[State]) -> list[State]:
    states, state = [], _BEFORE_ANY_CHOICE
    for change in changes:
        folders = state["folders"]
        if "folders" in change:
            merged = folders | change["folders"]
            folders = {folder: chosen for folder, chosen in merged.items() if chosen is not None}
        state = {
            "mode": change.get("mode", state["mode"]),
            "paused": change.get("paused", state["paused"]),
            "folders": folders,
        }
        states.append(state)
    return states


def _read(path: str) -> list[State]:
    try:
        lines = (small_files.read(path) or "").splitlines()
        changes = [json.loads(line) for line in lines if line.strip()]
        if not all(map(_is_change, changes)):
            raise ValueError("a line is not a change of choices")
    except ValueError as error:
        raise UserError(
            f"{path} is damaged, so it cannot be told when capture was paused or off.",
            remedy="Correct it, or delete it to let work from those times be imported.",
        ) from error
    return changes


def _is_change(line: object) -> bool:
    return (
        isinstance(line, dict)
        and isinstance(line.get("at"), int | float)
        and isinstance(line.get("paused", False), int | float)
        and isinstance(line.get("folders", {}), dict)
    )
