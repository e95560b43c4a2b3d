"""Commits, as the input of `git fast-import`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ai_memory.wiki.page import blob_id

_SCRATCH_REF = b"refs/ai-memory/incoming"


@dataclass(frozen=True)
class Commit:
    author: str
    message: str  # Empty for one made from the files' names.
    time: float
    files: Iterable[tuple[str, bytes | None]]  # By address; None removes the file.


def import_stream(commits: Iterable[Commit], head: str, blobs: dict[str, str]) -> Iterator[bytes]:
    """Git prints the last commit. Brings `blobs` up to date."""
    marks = 0
    parent = f"from {head}\n".encode() if head else b""
    for commit in commits:
        changes: dict[str, bytes] = {}
        for address, content in commit.files:
            quoted = b'"%b"' % address.replace('"', '\\"').encode()
            if content is None:
                if blobs.pop(address, None):
                    changes[address] = b"D %b\n" % quoted
            elif blobs.get(address) != (blob := blob_id(content)):
                blobs[address] = blob
                marks += 1
                yield b"blob\nmark :%d\n%b" % (marks, _data(content))
                changes[address] = b"M 100644 :%d %b\n" % (marks, quoted)
        if not changes:
            continue
        marks += 1
        author = " ".join(re.sub(r"[<>\0]", " ", commit.author).split())[:100] or "unknown"
        when = f"<ai-memory@localhost> {int(commit.time)} +0000"
        yield b"commit %b\nmark :%d\n" % (_SCRATCH_REF, marks)
        yield f"author {author} {when}\ncommitter ai-memory {when}\n".encode(errors="replace")
        yield _data((commit.message or _describe(changes)).encode() + b"\n") + parent
        # Removals first: a file may be taking the place of a folder.
        yield from sorted(changes.values())
        parent = b""
    if marks:
        yield b"\nget-mark :%d\nreset %b\n\n" % (marks, _SCRATCH_REF)
    yield b"done\n"


def _describe(changes: dict[str, bytes]) -> str:
    verb = "Delete" if all(line.startswith(b"D") for line in changes.values()) else "Update"
    return f"{verb} {next(iter(changes)) if len(changes) == 1 else f'{len(changes)} pages'}"


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
