"""The user's own choices about capture. They live in the data folder, never in a repository."""

import os
import time

from ai_memory_hooks import quick_json, small_files
from ai_memory_hooks.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALLOWLIST = "allowlist"
DENYLIST = "denylist"
MODES = (ALLOWLIST, DENYLIST)
_MODE_FILE, _FILE = CHOICE_FILES = ("capture-mode", "capture.json")


class CaptureChoices:
    def __init__(self, data_dir: str) -> None:
        self._mode_file = os.path.join(data_dir, _MODE_FILE)
        self._file = os.path.join(data_dir, _FILE)
        self.mode = (small_files.read(self._mode_file) or "").strip().lower() or DENYLIST
        if self.mode not in MODES:
            raise UserError(
                f"{self._mode_file} names no capture mode, so nothing is captured.",
                remedy="Run `ai-memory capture mode allowlist` or `denylist`.",
            )
        try:
            stored = quick_json.loads(small_files.read(self._file) or "{}")
        except ValueError as error:
            raise UserError(
                f"{self._file} is not valid JSON, so nothing is captured.",
                remedy="Correct it, or delete it and make your choices again.",
            ) from error
        # Per folder: `capture` (true or false) and `ignore_paths`. Each holds for all below it.
        self.folders: dict[str, dict[str, Any]] = stored.get("folders", {})
        # True until resumed, or the time at which the pause ends.
        self._pause: bool | float = stored.get("paused", False)

    @property
    def paused(self) -> bool:
        return self._pause is True or self._pause > time.time()

    @property
    def paused_until(self) -> float | None:
        return self._pause if self.paused and self._pause is not True else None

    def pause(self, minutes: float | None = None) -> None:
        self._pause = True if minutes is None else time.time() + minutes * 60
        self._save()

    def resume(self) -> None:
        self._pause = False
        self._save()

    def set_folder(self, folder: str, **choices: object) -> None:
        self.folders[folder] = self.folders.get(folder, {}) | choices
        self._save()

    def _save(self) -> None:
        import json

        stored = {"paused": self._pause, "folders": self.folders}
        small_files.write(self._file, json.dumps(stored, indent=2) + "\n", durable=True)


def set_mode(data_dir: str, mode: str) -> None:
    if mode.lower() not in MODES:
        raise UserError(f"{mode!r} is not a capture mode.", remedy="Use allowlist or denylist.")
    small_files.write(os.path.join(data_dir, _MODE_FILE), mode.lower() + "\n", durable=True)
