"""Changes that upkeep makes to the wiki: each is one commit, which can be taken back."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ai_memory.wiki.disk import address_of, page_at
from ai_memory.wiki.page import version_of
from ai_memory.wiki.wiki import Wiki
from ai_memory.wiki.writing import Draft
from ai_memory_hooks.errors import ConflictError, NotFoundError

_REVISION = re.compile(r"[0-9a-f]{6,40}")
_REVISION_LENGTH = 12
_PREFIX = "Upkeep: "
_NO_BLOB = "0" * 40


@dataclass(frozen=True)
class Undoable:
    revision: str | None  # None while git cannot commit, which `status` explains.
    message: str
    pages: list[str]


def commit(wiki: Wiki, drafts: Sequence[Draft], *, author: str, message: str) -> Undoable:
    pages = wiki.write_many(drafts, author=author, message=_PREFIX + message)
    return _committed(wiki, message, [address_of(page.project, page.path) for page in pages])


def commit_files(wiki: Wiki, files: Mapping[str, bytes], *, author: str, message: str) -> Undoable:
    wiki.put_many(files, author=author, message=_PREFIX + message)
    return _committed(wiki, message, list(files))


def undo(wiki: Wiki, revision: str | None, *, author: str) -> Undoable:
    """Take back a commit as a new one: by default upkeep's latest. Later edits stop it."""
    wiki.flush()
    found = _log(wiki, "--no-walk", revision) if revision and _REVISION.fullmatch(revision) else ""
    found = found if revision else _log(wiki, f"--grep=^{_PREFIX}", "HEAD")
    if not found:
        problem = f"The wiki has no commit {revision[:60]!r}." if revision else "Nothing to undo."
        raise NotFoundError(problem, remedy="`ai-memory history --path PAGE` lists revisions.")
    options = ("-r", "-z", "--root", "--no-commit-id", "--no-renames")
    fields = os.fsdecode(wiki.repository.run("diff-tree", *options, found)).split("\0")
    files: dict[str, bytes | None] = {}
    for facts, address in zip(fields[::2], fields[1::2], strict=False):
        if not (place := page_at(address)):
            continue
        before, after = facts.split()[2:4]
        page = wiki.find(*place)
        if not after.startswith(version_of(page.content) if page else _NO_BLOB):
            raise ConflictError(
                f"{address} has changed since {found}, so nothing was undone.",
                remedy="Use `ai-memory restore-page` on each page.",
            )
        is_new = before == _NO_BLOB
        files[address] = None if is_new else wiki.repository.run("cat-file", "blob", before)
    wiki.put_many(files, author=author, message=f"{_PREFIX}undo {found}")
    return _committed(wiki, f"undo {found}", list(files))


def _committed(wiki: Wiki, message: str, addresses: list[str]) -> Undoable:
    wiki.flush()
    latest = _log(wiki, "-F", f"--grep={_PREFIX}{message}", "HEAD")
    return Undoable(latest or None, message, addresses)


def _log(wiki: Wiki, *arguments: str) -> str:
    found = wiki.repository.run("log", "-1", "--format=%H", *arguments, "--", succeeds=(0, 128))
    return found.decode().strip()[:_REVISION_LENGTH]
