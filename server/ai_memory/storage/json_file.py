"""A file of the data folder that holds one typed value, and that a user may have edited."""

from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from ai_memory.storage.files import write_atomically
from ai_memory_hooks.errors import UserError

T = TypeVar("T")


class JsonFile(Generic[T]):
    def __init__(self, path: Path, shape: TypeAdapter[T], *, if_missing: str, remedy: str) -> None:
        """`if_missing` is the JSON that stands for no file; `remedy` is for one that is broken."""
        self.path, self._shape = path, shape
        self._if_missing, self._remedy = if_missing, remedy

    def read(self) -> T:
        try:
            return self._shape.validate_json(self.path.read_text("utf-8-sig"))
        except FileNotFoundError:
            return self._shape.validate_json(self._if_missing)
        except (ValidationError, UnicodeError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else "not UTF-8"
            raise UserError(f"{self.path} cannot be read: {cause}.", remedy=self._remedy) from error

    def write(self, value: T) -> None:
        write_atomically(self.path, self._shape.dump_json(value, indent=2))
