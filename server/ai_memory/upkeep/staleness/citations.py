"""The files that a page speaks of."""

import posixpath
import re

from ai_memory.upkeep.prose import without_code
from ai_memory.wiki.page import Page

_MOST_CITED = 32
_MAX_CHARACTERS = 100_000
# Only a file that the checkout has had is ever flagged, so a loose match does no harm.
_FILE = re.compile(
    r"(?<![\w/.:@-])((?:[\w.@-]{1,80}/){0,12}[\w.-]{1,80}\.[A-Za-z]\w{0,7})(?![\w/-])"
)
_CODE_SPAN = re.compile(r"`([^`\n]{1,200}?)(?::\d+(?:[-:]\d+)?|::[\w:]+|#L\d+)?`")
_SPEAKS_OF_REMOVAL = re.compile(
    r"(?i)\b(?:(?:delet|remov|renam)(?:e|ed|ing)|no longer exists|used to)\b|删除|移除|重命名"
)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


def cited_files(page: Page, *, in_text: bool) -> dict[str, str]:
    """Each path from the checkout's root, with the commit that the page names for it, if any."""
    stated = page.get("source_files")
    found = {}
    for item in stated if isinstance(stated, list) else [stated]:
        entry = item if isinstance(item, dict) else {"path": item}
        if isinstance(path := entry.get("path"), str):
            commit = str(entry.get("commit", ""))
            found[_normal(path)] = commit if _COMMIT.fullmatch(commit) else ""
    for line in without_code(page.body[:_MAX_CHARACTERS]).splitlines() if in_text else ():
        # "Remove `old.py`" is not outdated by the removal. "`a.py` deletes rows" is no such line.
        for path in [*_CODE_SPAN.findall(line), *_FILE.findall(line)][:_MOST_CITED]:
            before = line.partition(path)[0][-24:]
            if ("/" in path or "." in path) and not _SPEAKS_OF_REMOVAL.search(before):
                found.setdefault(_normal(path), "")
        if len(found) > 4 * _MOST_CITED:
            break
    inside = sorted(filter(_is_inside, found), key=lambda path: "/" not in path)
    return {path: found[path] for path in inside[:_MOST_CITED]}


def _normal(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))


def _is_inside(path: str) -> bool:
    is_outside = path.startswith(("/", "~", "../", ".git/")) or path in (".", "..")
    return path.isprintable() and ":" not in path and not is_outside
