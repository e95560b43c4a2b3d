"""Whether a marker may turn recording on in allowlist mode. One that came with a clone may not."""

import os
from binascii import crc32

from ai_memory_hooks import locations, quick_json, small_files
from ai_memory_hooks.capture.checkout import Checkout, find_checkout
from ai_memory_hooks.capture.git_files import birthmark
from ai_memory_hooks.capture.marker import NAME, Marker

# An empty file for each marker that is known to be the user's.
_FOLDER = "own-markers"
_FORMAT_BEFORE_CONSENT = "1"


class Consent:
    def __init__(self, marker: Marker, checkout: Checkout, data_dir: str) -> None:
        self._marker, self._data_dir = marker, data_dir
        is_at_top = marker.folder == checkout.worktree
        self._checkout = checkout if is_at_top else find_checkout(marker.folder)
        self._name = marker.path[len(self._checkout.worktree) :].strip(os.sep)
        # Not by path alone: a new clone in the same place must not inherit it.
        mark = birthmark(self._checkout.main) if self._checkout.is_git else _checksum(marker.path)
        self._flag = os.path.join(data_dir, _FOLDER, f"{mark}-{_checksum(self._name)}")
        self._is_remembered = os.path.exists(self._flag)
        self.is_given = self._is_remembered or self._was_in_use() or self._was_made_here()

    def remember(self) -> None:
        """The signs that a marker is the user's fade: it gets pushed, and git's log expires."""
        if self.is_given and not self._is_remembered:
            small_files.write(self._flag, "")
            small_files.remove(_in_use_flag(self._data_dir, self._marker.path))

    def _was_in_use(self) -> bool:
        if os.path.exists(_in_use_flag(self._data_dir, self._marker.path)):
            return True
        # A hook may be the first to run after an upgrade.
        return _in_use_flag(self._data_dir, self._marker.path) in _flags_owed(self._data_dir)

    def _was_made_here(self) -> bool:
        from ai_memory_hooks.capture.marker_origin import was_made_here

        return was_made_here(self._checkout, self._name, self._data_dir)


def keep_markers_in_use(data_dir: str) -> None:
    """For the upgrade from a version in which every marker counted."""
    for flag in _flags_owed(data_dir):
        small_files.write(flag, "")


def _flags_owed(data_dir: str) -> list[str]:
    stamp = small_files.read(os.path.join(data_dir, "format")) or ""
    if stamp.strip() != _FORMAT_BEFORE_CONSENT:
        return []
    paths = [os.path.join(checkout, NAME) for checkout in _recorded_checkouts(data_dir)]
    names = [small_files.name_for(path) for path in paths if os.path.exists(path)]
    # That version kept a parsed copy of each marker under which it had recorded an event.
    parsed = locations.run_file(data_dir, locations.PARSED_MARKERS)
    if os.path.isdir(parsed):
        names += os.listdir(parsed)
    return [_flag_for_name(data_dir, name) for name in names]


def _recorded_checkouts(data_dir: str) -> list[str]:
    try:
        text = small_files.read(os.path.join(data_dir, "projects.json")) or "[]"
        projects = quick_json.loads(f'{{"projects": {text}}}')["projects"]
        return [checkout for project in projects for checkout in project.get("checkouts", [])]
    except (ValueError, TypeError, AttributeError):
        return []  # The server names this fault when it reads the file.


def _in_use_flag(data_dir: str, marker_path: str) -> str:
    return _flag_for_name(data_dir, small_files.name_for(marker_path))


def _flag_for_name(data_dir: str, name: str) -> str:
    return os.path.join(data_dir, _FOLDER, f"in-use-{_checksum(name)}")


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
