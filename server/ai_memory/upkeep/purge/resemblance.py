"""Whether one text is a later form of another.

Mere likeness proves nothing: two notes from one template are nearly the same.
"""

from collections import Counter
from collections.abc import Iterable

from ai_memory.upkeep.purge.phrases import codes_in
from ai_memory.wiki import front_matter
from ai_memory.wiki.git.repository import Repository
from ai_memory.wiki.page import decode

_FEWEST_CHARACTERS = 8


class Text:
    """A page's body without its title, which often changes with its name."""

    def __init__(self, content: bytes) -> None:
        lines = front_matter.split(decode(content)).body.strip().splitlines()
        if len(lines) > 1 and lines[0].startswith("# "):
            del lines[0]
        self._lines = [" ".join(line.split()) for line in lines if line.strip()]
        self._whole = " ".join(self._lines)

    def holds_all_of(self, other: "Text") -> bool:
        return all(line in self._whole for line in other._lines)

    def extends(self, earlier: "Text") -> bool:
        return len(earlier._whole) >= _FEWEST_CHARACTERS and self.holds_all_of(earlier)

    def revises(self, earlier: "Text") -> bool:
        """It keeps most of the words, and every key, id or password: no template has those."""
        codes = codes_in(earlier._whole)
        if not codes or not all(code in self._whole for code in codes):
            return False
        words = Counter(earlier._whole.split())
        kept = words & Counter(self._whole.split())
        return kept.total() * 2 >= words.total()


class Texts(dict[str, Text]):
    """By blob. They are loaded many at a time, since each call of git is slow."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository

    def load(self, blobs: Iterable[str]) -> None:
        for blob, content in self._repository.contents(set(blobs).difference(self)):
            self[blob] = Text(content)
