"""Regular expressions that are compiled on first use, so that a server's start does not wait."""

import re
from typing import cast


class _Pending:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Pending(source, flags))
