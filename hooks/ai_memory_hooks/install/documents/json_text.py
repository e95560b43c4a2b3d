"""JSON, with or without comments, edited in its text. Removing undoes adding, byte for byte."""

import json
import re
from typing import Any, NamedTuple

from ai_memory_hooks.install.documents.document import Document, Keys, MalformedError

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)(?:\*/|(\Z)))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


class JsonDocument(Document):
    @property
    def data(self) -> Any:
        return self._data

    def _load(self, text: str) -> None:
        # The same text with spaces for comments, so that positions hold for both.
        self._bare = _COMMENT.sub(_blank, text) if "/" in text else text
        if not self._bare.strip():
            self._load(text + ("{}\n" if text.endswith("\n") or not text else "\n{}\n"))
            return
        self._text = text
        self._strict = _TRAILING_COMMA.sub(_blank, self._bare)
        try:
            self._data = json.loads(self._strict)
        except json.JSONDecodeError as error:
            raise MalformedError(error.lineno, f"not valid JSON ({error.msg})") from error
        if self._data is None:
            raise MalformedError(1, "null is not a table of settings")

    def _dump(self) -> str:
        return self._text

    def _put(self, keys: Keys, value: object) -> None:
        opening, members, closing = self._container(keys[:-1])
        if old := _last_named(members, keys[-1]):
            self._splice((old.value, old.end, self._render(value, self._indent(old.start))))
            return
        name = f"{json.dumps(keys[-1], ensure_ascii=False)}: " if isinstance(keys[-1], str) else ""
        outer = self._indent(opening)
        # After any comment on the last member, which must stay beside it.
        end = len(self._text[:closing].rstrip())
        if not members:
            inner = outer + self._step()
            self._splice((end, end, f"\n{inner}{name}{self._render(value, inner)}\n{outer}"))
            return
        last = members[-1]
        if "\n" in self._text[opening:closing]:
            inner = self._indent(last.start)
            added = f"\n{inner}{name}{self._render(value, inner)}"
        else:
            added = f" {name}{json.dumps(value, ensure_ascii=False)}"
        if "," in self._bare[last.end : closing]:
            self._splice((end, end, added + ","))
        else:
            self._splice((last.end, last.end, ","), (end, end, added))

    def _delete(self, keys: Keys) -> None:
        opening, members, closing = self._container(keys[:-1])
        member = _last_named(members, keys[-1])
        assert member is not None
        position = members.index(member)
        start = len(self._text[: member.start].rstrip())
        following = members[position + 1].start if member is not members[-1] else closing
        cuts = [(start, member.end, "")]
        if (comma := self._bare.find(",", member.end, following)) >= 0:
            cuts.append((comma, comma + 1, ""))
        elif position:
            comma = self._bare.index(",", members[position - 1].end)
            cuts.insert(0, (comma, comma + 1, ""))
        elif self._text.startswith(line := "\n" + self._indent(opening), member.end):
            cuts = [(start, member.end + len(line), "")]
        rest_of_line = self._text[cuts[-1][1] :].partition("\n")[0]
        if self._bare[start - 1] == " " and rest_of_line.strip():
            # Without its line break, a comment before the member would swallow what follows.
            cuts = [(a, b, "\n" if a == start else new) for a, b, new in cuts]
        self._splice(*cuts)

    def _container(self, keys: Keys) -> tuple[int, list[_Member], int]:
        """Where the container at `keys` opens, its members, and where it closes."""
        opening = self._skip(0)
        members, closing = self._members(opening)
        for key in keys:
            member = _last_named(members, key)
            assert member is not None
            opening = member.value
            members, closing = self._members(opening)
        return opening, members, closing

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        members: list[_Member] = []
        position = self._skip(opening + 1)
        while self._strict[position] not in "}]":
            start, key = position, len(members)
            if self._strict[opening] == "{":
                key, position = _DECODER.raw_decode(self._strict, position)
                position = self._skip(position)
            end = _DECODER.raw_decode(self._strict, position)[1]
            members.append(_Member(key, start, position, end))
            position = self._skip(end)
        return members, position

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._strict, position)
        return gap.end() if gap else position

    def _indent(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _step(self) -> str:
        first = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        return first[1] if first else "  "

    def _render(self, value: object, indent: str) -> str:
        text = json.dumps(value, indent=self._step(), ensure_ascii=False)
        return text.replace("\n", "\n" + indent)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self._text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._load(text)


def _last_named(members: list[_Member], key: str | int) -> _Member | None:
    """Of repeated keys, JSON readers keep the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _blank(match: re.Match[str]) -> str:
    is_unclosed = match.re is _COMMENT and match[2] is not None
    return match[0] if match[1] is None or is_unclosed else re.sub(r"[^\n]", " ", match[0])
