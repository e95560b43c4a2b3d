"""Decides, before anything is written, whether work in a folder is captured."""

import os

from ai_memory_hooks import locations
from ai_memory_hooks.capture.checkout import find_checkout, lineage, real_folder
from ai_memory_hooks.capture.choices import ALLOWLIST, CaptureChoices, choices_over_time
from ai_memory_hooks.capture.marker import Marker, find_markers

KEEP = "keep"
METADATA_ONLY = "metadata-only"
DROP = "drop"


class Decision:
    def __init__(self, outcome: str, reason: str) -> None:
        self.outcome = outcome
        self.reason = reason


class Policy:
    """What holds in one folder: the user's choices, then the markers above it."""

    def __init__(self, folder: str, data_dir: str, choices: CaptureChoices | None = None) -> None:
        self.folder = real_folder(folder)
        self.data_dir = data_dir
        self.choices = choices or CaptureChoices(data_dir)
        self.checkout = find_checkout(self.folder)
        self.markers = find_markers(self.folder, self.checkout, data_dir)
        self._past: list[tuple[float, float, Policy]] = []

    @property
    def naming_marker(self) -> Marker | None:
        """The marker for everything but capture. One that holds only [capture] is passed over."""
        return next((found for found in self.markers if found.values.keys() - {"capture"}), None)

    @property
    def server(self) -> str:
        """The server that a marker routes this folder to. It is inherited from above."""
        return next((str(m.values["server"]) for m in self.markers if m.values.get("server")), "")

    @property
    def broken_marker(self) -> Marker | None:
        return next((found for found in self.markers if found.error), None)

    def gate(self) -> Decision:
        if self.choices.paused:
            return Decision(DROP, "Capture is paused.")
        return self.folder_gate()

    def folder_gate(self) -> Decision:
        """The decision for this folder, whether or not capture is paused."""
        chosen_for, chosen = next(iter(self._chosen("capture")), (None, None))
        if chosen is False:
            return Decision(DROP, f"You turned capture off for {chosen_for}.")
        if (broken := self.broken_marker) and not broken.values:
            return Decision(DROP, f"{broken.path} cannot be read: {broken.error}.")
        if chosen:
            return Decision(KEEP, f"You turned capture on for {chosen_for}.")
        if self.choices.mode != ALLOWLIST:
            return Decision(KEEP, "In denylist mode every folder is captured unless turned off.")
        if self.markers:
            return Decision(KEEP, f"In allowlist mode, {self.markers[0].path} opts this folder in.")
        return Decision(DROP, "In allowlist mode only folders turned on or with a marker are kept.")

    @property
    def is_turned_off(self) -> bool:
        return next(iter(self._chosen("capture")), (None, None))[1] is False

    def was_refused_at(self, at: float) -> bool:
        """Whether the user had paused, or turned this folder off. Not yet allowed is neither."""
        return any(
            then.choices.is_paused_at(at) or then.is_turned_off
            for start, end, then in self._over_time()
            if start <= at < end
        )

    def was_recorded_throughout(self, start: float, end: float) -> bool:
        """Whether capture was on here for the whole span, and ignored no more than it does now."""
        # A marker that changed after the span cannot say what held within it either.
        if any(marker.changed_at >= start for marker in self.markers):
            return False
        for began, ended, then in self._over_time():
            if began > end or ended <= start:
                continue
            if then.choices.is_paused_at(max(start, began)) or then.folder_gate().outcome == DROP:
                return False
            if not set(then.patterns()) <= set(self.patterns()):
                return False
        return True

    def patterns(self) -> list[tuple[str, str]]:
        """Each `ignore_paths` pattern with the folder it starts from. All that apply add up."""
        sources = [(found.folder, found.ignore_paths) for found in self.markers]
        sources += [
            (base, own) for base, own in self._chosen("ignore_paths") if isinstance(own, list)
        ]
        if self.checkout.main != self.checkout.worktree:
            sources += [
                (self.checkout.worktree, own) for base, own in sources if base == self.checkout.main
            ]
        return [(pattern, base) for base, patterns in sources for pattern in patterns]

    def ignores(self, path: str) -> bool:
        """Whether a file is kept out of memory, by this folder's rules or its own checkout's."""
        path = locations.native_path(os.path.join(self.folder, os.path.expanduser(path)))
        real_path = real_folder(path)
        patterns = self.patterns()
        folder = real_path if os.path.isdir(real_path) else os.path.dirname(real_path)
        if folder != self.folder:
            there = Policy(folder, self.data_dir, self.choices)
            elsewhere = there.checkout.is_git and there.checkout.main != self.checkout.main
            if there.is_turned_off or there.broken_marker:
                return True
            if elsewhere and there.gate().outcome == DROP:
                return True
            patterns += there.patterns()
        if not patterns:
            return False
        from ai_memory_hooks.capture.globs import matches

        return any(
            matches(*pattern, spelling) for pattern in patterns for spelling in {path, real_path}
        )

    def _over_time(self) -> "list[tuple[float, float, Policy]]":
        """This folder's policy under each set of choices, with when that began and ended."""
        if not self._past:
            from copy import copy

            past = []
            for start, end, choices in choices_over_time(self.data_dir):
                then = copy(self)
                then.choices = choices
                past.append((start, end, then))
            self._past = past
        return self._past

    def _chosen(self, key: str) -> list[tuple[str, object]]:
        """The user's values for a key, nearest folder first. A worktree follows its repository."""
        if not self.choices.folders:
            return []
        chosen = {os.path.normcase(path): own for path, own in self.choices.folders.items()}
        own_lineage = lineage(self.folder)
        inside = [path for path in own_lineage if locations.is_within(path, self.checkout.worktree)]
        folders = dict.fromkeys([*inside, *lineage(self.checkout.main), *own_lineage])
        values = ((path, chosen.get(os.path.normcase(path), {}).get(key)) for path in folders)
        return [(path, value) for path, value in values if value is not None]
