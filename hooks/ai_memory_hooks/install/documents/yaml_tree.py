"""YAML, through ruamel.yaml, which keeps comments, order and quotes."""

import io
import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ai_memory_hooks.install.documents.document import Document, Keys, MalformedError


class YamlDocument(Document):
    @property
    def data(self) -> Any:
        return self._tree

    def _load(self, text: str) -> None:
        self._yaml = _styled_like(text)
        try:
            tree = self._yaml.load(text)
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
            reason = getattr(error, "problem", None) or "a forbidden character"
            raise MalformedError(line + 1, f"not valid YAML ({reason})") from error
        self._tree = {} if tree is None else tree
        # A file of comments alone has no node to hold them.
        self._preamble = text.rstrip("\n") + "\n" if tree is None and text.strip() else ""
        self._comments = re.findall(r"(?m)^[ \t]*#.*$", text)

    def _dump(self) -> str:
        out = io.StringIO()
        if self._tree:
            self._yaml.dump(self._tree, out)
        text = self._preamble + out.getvalue()
        # A comment after a removed node goes with it, though it may be about something else.
        lost = [line for line in self._comments if line.strip() not in text]
        return text + "".join(f"{line}\n" for line in lost)

    def _put(self, keys: Keys, value: object) -> None:
        parent = self.get(keys[:-1])
        if keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = value

    def _delete(self, keys: Keys) -> None:
        del self.get(keys[:-1])[keys[-1]]


def _styled_like(text: str) -> YAML:
    """A writer that indents as `text` does, since ruamel.yaml does not remember that."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = sys.maxsize
    yaml.explicit_start = re.search(r"(?m)^---", text) is not None
    nested = re.search(r"(?m)^\w.*:\n( +)\w", text)
    listed = re.search(r"(?m)^( *)\w.*:\n\1( *)- ", text)
    offset = len(listed[2]) if listed else 2
    yaml.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
    return yaml
