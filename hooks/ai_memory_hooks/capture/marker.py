"""Finds and reads `.ai-memory.toml`."""

import os

from ai_memory_hooks import locations, quick_json, small_files
from ai_memory_hooks.capture.checkout import Checkout, lineage, real_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = ".ai-memory.toml"
MAX_BYTES = 64 * 1024


class Marker:
    def __init__(self, path: str, data_dir: str) -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        self.values: dict[str, Any] = {}
        # With `values`, only the [capture] table is at fault; without, nothing could be read.
        self.error: str | None = None
        self._cache = locations.run_file(
            data_dir, locations.PARSED_MARKERS, small_files.name_for(path)
        )
        self._fresh_text: str | None = None
        try:
            self._load()
        except (OSError, ValueError) as error:
            self.error = str(error)

    @property
    def ignore_paths(self) -> list[str]:
        return [] if self.error else list(self.values.get("capture", {}).get("ignore_paths", []))

    @property
    def changed_at(self) -> float:
        try:
            return os.path.getmtime(self.path)
        except OSError:
            return float("inf")

    def switch(self, table: str, key: str, *, default: bool) -> bool:
        """A boolean, which the Rust tool lets people write bare or quoted."""
        section = self.values.get(table) if table else self.values
        value = section.get(key, default) if isinstance(section, dict) else default
        return str(value).lower() in ("true", "1", "yes", "on")

    def remember(self) -> None:
        """Keep the parsed form: importing tomllib takes longer than all the rest of a hook."""
        if self._fresh_text is not None:
            parsed = {"text": self._fresh_text, "values": self.values, "error": self.error}
            small_files.write(self._cache, quick_json.dumps(parsed))

    def _load(self) -> None:
        if os.path.getsize(self.path) > MAX_BYTES:
            raise ValueError("it is larger than 64 KiB")
        text = small_files.read(self.path) or ""
        try:
            cached = quick_json.loads(small_files.read(self._cache) or "{}")
        except ValueError:
            cached = {}
        if cached.get("text") == text:
            self.values, self.error = cached["values"], cached["error"]
            return
        from ai_memory_hooks.capture.marker_syntax import parse_marker

        self.values, self.error = parse_marker(text)
        self._fresh_text = text


def find_markers(folder: str, checkout: Checkout, data_dir: str) -> list[Marker]:
    """The markers above a folder, nearest first: up to home, or outside it, to the checkout."""
    home = locations.home()
    if not locations.is_within(folder, home):
        home = real_folder(home)  # `folder` has its links resolved, and home may be behind one.
    top = home if locations.is_within(folder, home) else checkout.worktree
    folders = [parent for parent in lineage(folder) if locations.is_within(parent, top)]
    if checkout.main != checkout.worktree:
        # An untracked marker exists only in the main checkout, yet speaks for the repository.
        inside = sum(locations.is_within(parent, checkout.worktree) for parent in folders)
        folders.insert(inside, checkout.main)
    paths = [os.path.join(parent, NAME) for parent in dict.fromkeys(folders)]
    return [Marker(path, data_dir) for path in paths if os.path.lexists(path)]
