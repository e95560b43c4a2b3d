"""What dreaming has spent and done, in `upkeep/dreams.json`. It holds marks and numbers only."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import TypeAdapter

from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.json_file import JsonFile


@dataclass
class Diary:
    day: date = date.min
    tokens: int = 0
    not_before: float = 0  # For runs in idle time.
    # Pages that have been merged. They stay listed after an undo, which would otherwise not last.
    merged: set[str] = field(default_factory=set)
    # By topic, the unusable replies so far, so that one topic cannot eat every day's budget.
    failures: dict[str, int] = field(default_factory=dict)

    def spent_on(self, day: date) -> int:
        return self.tokens if day == self.day else 0

    def spend(self, tokens: int, day: date) -> None:
        self.day, self.tokens = day, max(0, self.spent_on(day) + tokens)


def diary_file(folder: DataFolder) -> JsonFile[Diary]:
    remedy = "The tokens spent today are unknown. Move it away to start counting again."
    path = folder.root / "upkeep" / "dreams.json"
    return JsonFile(path, TypeAdapter(Diary), if_missing="{}", remedy=remedy)
