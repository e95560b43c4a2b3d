"""The evidence for preferences, in `upkeep/profile.json`, and which of them it establishes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from ai_memory.storage.json_file import JsonFile
from ai_memory.upkeep.opaque_ids import mark
from ai_memory.upkeep.profile.preference import Evidence

_PROJECTS_THAT_MAKE_A_HABIT = 2


@dataclass
class _Stored:
    evidence: list[Evidence] = field(default_factory=list)
    # Marks of subjects that only the user's own word can bring back.
    forgotten: set[str] = field(default_factory=set)


_SHAPE = TypeAdapter(_Stored)


class Dossier:
    """Not safe across threads."""

    def __init__(self, file: Path) -> None:
        remedy = "Correct it or move it away. Until then, no preference is learned."
        self._file = JsonFile(file, _SHAPE, if_missing="{}", remedy=remedy)
        self._stored = self._file.read()

    @property
    def evidence(self) -> list[Evidence]:
        return self._stored.evidence

    def add(self, new: Evidence) -> bool:
        """A project has one saying and one showing on a subject. Says whether this is news."""
        subject = new.preference.subject
        if new.file and mark(subject) in self._stored.forgotten:
            return False
        for old in self.about(subject):
            is_same_kind = bool(old.file) == bool(new.file) and old.project == new.project
            if is_same_kind and old.preference.is_general == new.preference.is_general:
                if (new.file and old.preference == new.preference) or old.at > new.at:
                    return False
                self.evidence.remove(old)
        self.evidence.append(new)
        self._file.write(self._stored)
        return True

    def drop(
        self, unwanted: Callable[[Evidence], bool], *, for_good: bool = False
    ) -> list[Evidence]:
        dropped = [each for each in self.evidence if unwanted(each)]
        if dropped:
            self._stored.evidence = [each for each in self.evidence if each not in dropped]
            self._stored.forgotten |= {mark(e.preference.subject) for e in dropped if for_good}
            self._file.write(self._stored)
        return dropped

    def about(self, subject: str) -> list[Evidence]:
        return [each for each in self.evidence if each.preference.subject == subject]

    def established(self, subject: str) -> list[Evidence]:
        """The evidence for the value that holds, the deciding piece first; else nothing.

        The user's latest general word decides. Without one, the value in the most projects does.
        """
        found = sorted(self.about(subject), key=lambda e: (e.preference.is_general, e.at))[::-1]
        by_value = defaultdict(list)
        for each in found:
            by_value[each.preference.value].append(each)
        if found and found[0].preference.is_general:
            return by_value[found[0].preference.value]
        reach = {value: len({each.project for each in own}) for value, own in by_value.items()}
        most = max([*reach.values(), _PROJECTS_THAT_MAKE_A_HABIT])
        leading = [value for value in reach if reach[value] == most]
        return by_value[leading[0]] if len(leading) == 1 else []
