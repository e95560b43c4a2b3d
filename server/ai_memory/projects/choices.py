"""What kept a checkout's work out of memory, or off a server, holds at its new path too.

A hook sees by itself that a repository that was turned off has moved. This adds what only a known
checkout's old path can tell: choices for folders in it or above it, and those outside git.
"""

import os

from ai_memory.projects.routing import Routing
from ai_memory.projects.tracking import rebased
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.choices import CaptureChoices
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.locations import is_within


def carry_choices(folder: DataFolder, old: str, new: str) -> None:
    """The old path keeps them too: what comes there next may be the same work again."""
    data_dir = str(folder.root)
    choices = CaptureChoices(data_dir)
    before, now = Policy(old, data_dir, choices), Policy(new, data_dir, choices)
    # Whatever is at the old path now is another checkout, with markers of its own.
    before.markers = [marker for marker in before.markers if not is_within(marker.folder, old)]
    # An "on" for the new path itself is the user's later word.
    is_off = before.is_turned_off and not choices.folders.get(new, {}).get("capture")
    patterns = _patterns_from_above(before, now)
    for path, chosen in list(choices.folders.items()):
        if is_within(path, old):
            is_part_off = path != old and chosen.get("capture") is False
            _restrict(choices, rebased(path, old, new), is_part_off, chosen.get("ignore_paths", []))
    _restrict(choices, new, is_off, patterns)

    # A marker inside the checkout has come along, and says what it said before.
    has_own_route = any(m.values.get("server") and is_within(m.folder, new) for m in now.markers)
    is_left_behind = before.server != now.server and not has_own_route
    Routing(folder).follow(old, new, asked=before.server if is_left_behind else "")


def _patterns_from_above(before: Policy, now: Policy) -> list[str]:
    """Those that folders above the old path gave it, as they read from the checkout itself."""
    carried = []
    for pattern, base in before.patterns():
        if is_within(base, before.folder):
            continue
        inside = os.path.relpath(before.folder, base).replace(os.sep, "/") + "/"
        if pattern.startswith(inside):
            carried.append(pattern.removeprefix(inside))
        elif pattern.startswith(("**/", "~/")) and (pattern, base) not in now.patterns():
            carried.append(pattern)
    return carried


def _restrict(choices: CaptureChoices, path: str, is_off: bool, patterns: list[str]) -> None:
    present = choices.folders.get(path, {})
    if is_off and present.get("capture") is not False:
        choices.set_folder(path, capture=False)
    own = present.get("ignore_paths", [])
    if not set(patterns) <= set(own):
        choices.set_folder(path, ignore_paths=list(dict.fromkeys([*own, *patterns])))
