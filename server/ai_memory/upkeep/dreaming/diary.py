"""What dreaming has spent and done, in `upkeep/dreams.json`. It holds marks and numbers only."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ai_memory.files import write_atomically
from ai_memory_hooks.errors import UserError


@dataclass
class Diary:
    day: date = date.min
    tokens: int = 0
    not_before: float = 0  # For runs in idle time.
    # Pages that have been merged. They stay listed after an undo, which would otherwise not last.
    merged: set[str] = field(default_factory=set)
    # By topic, the unusable replies so far, so that one topic cannot eat every day's budget.
    failures: dict[str, int] = field(default_factory=dict)

    @staticmethod
    def read(file: Path) -> "Diary":
        try:
            return _FILE.validate_json(file.read_bytes()) if file.exists() else Diary()
        except ValidationError as error:
            raise UserError(
                f"{file} cannot be read, so the tokens spent today are unknown.",
                remedy="Move it away to start counting again.",
            ) from error

    def save(self, file: Path) -> None:
        write_atomically(file, _FILE.dump_json(self))

    def spent_on(self, day: date) -> int:
        return self.tokens if day == self.day else 0

    def spend(self, tokens: int, day: date) -> None:
        self.day, self.tokens = day, max(0, self.spent_on(day) + tokens)


_FILE = TypeAdapter(Diary)
