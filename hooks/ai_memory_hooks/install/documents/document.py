"""What every format has in common."""

import codecs
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from ai_memory_hooks.errors import UserError

Keys = tuple[str | int, ...]


class MalformedError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        self.line = line
        self.reason = reason


class Document(ABC):
    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        self._content = content
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise MalformedError(line, "not UTF-8 text") from error
        self._crlf = 0 < text.count("\r\n") == text.count("\n")
        self._load(text.replace("\r\n", "\n") if self._crlf else text)
        self._edited = False
        self.expect((), dict)

    @property
    @abstractmethod
    def data(self) -> Any:
        """The content as dictionaries and lists, for reading only."""

    @abstractmethod
    def _load(self, text: str) -> None: ...

    @abstractmethod
    def _dump(self) -> str: ...

    @abstractmethod
    def _put(self, keys: Keys, value: object) -> None:
        """Replace or add a value in a container that exists. The index past a list's end adds."""

    @abstractmethod
    def _delete(self, keys: Keys) -> None: ...

    def get(self, keys: Keys) -> Any:
        value = self.data
        for key in keys:
            if isinstance(value, dict):
                value = value.get(key)
            elif isinstance(value, list) and isinstance(key, int) and key < len(value):
                value = value[key]
            else:
                return None
        return value

    def expect(self, keys: Keys, kind: type) -> Any:
        """The container at `keys`, empty if absent. Anything else there is not ours to replace."""
        if keys:
            self.expect(keys[:-1], list if isinstance(keys[-1], int) else dict)
        value = self.get(keys)
        if value is None:
            return kind()
        if not isinstance(value, kind):
            name = f"`{'.'.join(map(str, keys))}`" if keys else "the top level"
            shape = "a list" if kind is list else "a table of keys"
            raise UserError(
                f"In {self.path}, {name} is not {shape}, so the file was left untouched.",
                remedy="Mend or remove it, then try again.",
            )
        return value

    def set(self, keys: Keys, value: object) -> None:
        parent, key = keys[:-1], keys[-1]
        self.expect(parent, list if isinstance(key, int) else dict)
        if self.get(parent) is None:
            self.set(parent, [value] if isinstance(key, int) else {key: value})
        elif self.get(keys) != value:
            self._put(keys, value)
            self._edited = True

    def append(self, keys: Keys, value: object) -> None:
        self.set((*keys, len(self.expect(keys, list))), value)

    def remove(self, keys: Keys) -> None:
        self._delete(keys)
        self._edited = True

    def to_bytes(self) -> bytes:
        if not self._edited:
            return self._content
        text = self._dump().replace("\n", "\r\n") if self._crlf else self._dump()
        return text.encode("utf-8-sig" if self._content.startswith(codecs.BOM_UTF8) else "utf-8")
