"""What we put into one file, and how it is taken out again."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ai_memory_hooks.install import documents
from ai_memory_hooks.install.documents import Document, Keys
from ai_memory_hooks.install.marks import Command, command_in
from ai_memory_hooks.install.plan import InstallPlan, read_if_present


@dataclass(frozen=True)
class Part(ABC):
    path: Path

    @abstractmethod
    def add(self, plan: InstallPlan) -> None: ...

    @abstractmethod
    def remove(self, plan: InstallPlan) -> None: ...

    @abstractmethod
    def is_installed(self) -> bool: ...

    @abstractmethod
    def installed_commands(self) -> list[Command]:
        """What the agent runs today, which may not be what we would write now."""

    def obstacle(self) -> str | None:
        """A setting of the user's that keeps this part from working."""
        return None


class SettingsPart(Part):
    """Entries among others in a settings file."""

    def _on_disk(self) -> Document:
        return documents.parse(self.path, read_if_present(self.path))

    def _planned(self, plan: InstallPlan) -> Document:
        return documents.parse(self.path, plan.read(self.path))

    def remove(self, plan: InstallPlan) -> None:
        # A broken file that holds nothing of ours must not stand in the way of an uninstall.
        if re.search(rb"(?i)ai[-_]memory|-EncodedCommand", plan.read(self.path) or b""):
            self._remove_from(self._planned(plan), plan)

    def is_installed(self) -> bool:
        return bool(self._ours(self._on_disk()))

    def installed_commands(self) -> list[Command]:
        document = self._on_disk()
        found = (command_in(document.get(keys)) for keys in self._ours(document))
        return [command for command in found if command]

    @abstractmethod
    def _ours(self, document: Document) -> list[Keys]: ...

    @abstractmethod
    def _remove_from(self, document: Document, plan: InstallPlan) -> None: ...

    def _require(self, document: Document, required: dict[str, object]) -> None:
        for name, value in required.items():
            if document.get(keys := tuple(name.split("."))) is None:
                document.set(keys, value)

    def _tidy_and_write(
        self,
        plan: InstallPlan,
        document: Document,
        emptied: Iterable[Keys],
        required: dict[str, object],
    ) -> None:
        """Take out what was there only for our entries; if nothing else changed, all of it."""
        content = plan.receipts.original(self.path)
        original = documents.parse(self.path, content)
        for keys in emptied:
            _prune(document, original, keys)
        result: bytes | None = document.to_bytes()
        # Keys such as `version` stay if anything was added since, as that may rely on them.
        for name, value in required.items():
            keys = tuple(name.split("."))
            if original.get(keys) is None and document.get(keys) == value:
                document.remove(keys)
                _prune(document, original, keys[:-1])
        if _without_empties(document.data) == _without_empties(original.data):
            result = document.to_bytes()
            if plan.receipts.changed_only_by_us(self.path, read_if_present(self.path)):
                result = content
            elif content is None and result.strip() in (b"", b"{}"):
                result = result if self.path.is_symlink() else None
        plan.write(self.path, result)


def _prune(document: Document, original: Document, keys: Keys) -> None:
    while keys and document.get(keys) in ({}, [], None):
        if document.get(keys) is not None:
            if original.get(keys) is not None:
                return
            document.remove(keys)
        keys = keys[:-1]


def _without_empties(value: Any) -> Any:
    """`hooks: null`, `hooks: {}` and no `hooks` at all mean the same to an agent."""
    if not isinstance(value, dict):
        return value
    inner = {key: _without_empties(each) for key, each in value.items()}
    return {key: each for key, each in inner.items() if each not in (None, {}, [])}


def fill(template: Any, values: dict[str, Any]) -> Any:
    """Put `values` in place of the `$NAME`s of a profile's entry."""
    if isinstance(template, dict):
        return {key: fill(each, values) for key, each in template.items()}
    if isinstance(template, list):
        return [fill(each, values) for each in template]
    if isinstance(template, str):
        prefix, dollar, name = template.partition("$")
        if dollar and name in values:
            return prefix + values[name] if prefix else values[name]
    return template


def without_shell(argv: list[str]) -> dict[str, object]:
    return {"PROGRAM": argv[0], "ARGS": argv[1:], "ARGV": argv}
