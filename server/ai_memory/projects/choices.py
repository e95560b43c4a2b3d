"""What the user chose for a checkout's old path, or a folder above it, holds at its new one."""

import os

from ai_memory.data_folder import DataFolder
from ai_memory.projects.known import KnownCheckout
from ai_memory.projects.tracking import rebased
from ai_memory.servers import Servers
from ai_memory_hooks.capture.choices import CaptureChoices
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.locations import is_within


def carry_choices(folder: DataFolder, checkout: KnownCheckout, new: str) -> None:
    """The old path keeps them too: what comes there next may be the same work again."""
    old, data_dir = checkout.path, str(folder.root)
    choices = CaptureChoices(data_dir)
    before, now = Policy(old, data_dir, choices), Policy(new, data_dir, choices)
    # Whatever is at the old path now is another checkout, with markers of its own.
    before.markers = [marker for marker in before.markers if not is_within(marker.folder, old)]
    wanted = _for_folders_within(choices, checkout, new)
    if before.is_turned_off and not now.is_turned_off:
        wanted.setdefault(new, {})["capture"] = False
    if patterns := _patterns_from_above(before, now):
        own = wanted.setdefault(new, {})
        own["ignore_paths"] = [*_patterns_in(own), *patterns]
    for path, chosen in wanted.items():
        _add(choices, path, chosen)
    # A marker inside the checkout has come along, and says what it said before.
    has_own_route = any(m.values.get("server") and is_within(m.folder, new) for m in now.markers)
    is_left_behind = before.server != now.server and not has_own_route
    Servers(folder).follow(old, new, asked=before.server if is_left_behind else "")


def _for_folders_within(
    choices: CaptureChoices, checkout: KnownCheckout, new: str
) -> dict[str, dict[str, object]]:
    wanted: dict[str, dict[str, object]] = {}
    for path, chosen in choices.folders.items():
        if not is_within(path, checkout.path):
            continue
        carried = wanted[rebased(path, checkout.path, new)] = {"ignore_paths": _patterns_in(chosen)}
        # A yes for a path that another checkout has taken may have been meant for that one.
        if chosen.get("capture") is False or (chosen.get("capture") and not checkout.is_replaced):
            carried["capture"] = chosen["capture"]
    return wanted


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


def _add(choices: CaptureChoices, path: str, chosen: dict[str, object]) -> None:
    """A no beats a yes, and patterns add up."""
    present = choices.folders.get(path, {})
    changes: dict[str, object] = {}
    if "capture" in chosen and present.get("capture") not in (False, chosen["capture"]):
        changes["capture"] = chosen["capture"]
    patterns = list(dict.fromkeys([*_patterns_in(present), *_patterns_in(chosen)]))
    if patterns != _patterns_in(present):
        changes["ignore_paths"] = patterns
    if changes:
        choices.set_folder(path, **changes)


def _patterns_in(chosen: dict[str, object]) -> list[str]:
    patterns = chosen.get("ignore_paths")
    return list(patterns) if isinstance(patterns, list) else []
