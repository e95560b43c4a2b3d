"""Rewrites the wiki's history without some files, and destroys the objects that held them."""

import codecs
import io
import os
import shutil
from collections.abc import Callable, Iterator

from ai_memory.wiki.repository import Repository

_NEUTRAL_MESSAGE = b"Update pages, of which some were later purged\n"
# Each of these can keep an old commit alive, or name its files.
_REMAINS = ("ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "COMMIT_EDITMSG", "index")


def rewrite(repository: Repository, is_purged: Callable[[str], bool]) -> None:
    """Every branch and tag is rewritten. It is harmless to run again after a crash."""
    options = ("--all", "--no-data", "--signed-tags=strip", "--reencode=yes")
    stream = repository.run("fast-export", *options)
    repository.run("fast-import", "--quiet", "--force", stdin=_filtered(stream, is_purged))
    for name in _REMAINS:
        (repository.git_dir / name).unlink(missing_ok=True)
    for name in ("logs", "lost-found"):
        shutil.rmtree(repository.git_dir / name, ignore_errors=True)
    for leftover in ("fast_import_crash_*", "objects/pack/*.keep", "objects/pack/tmp_*"):
        for file in repository.git_dir.glob(leftover):
            file.unlink()
    if repository.head():
        repository.run("read-tree", "HEAD")
    repository.run("gc", "--quiet", "--prune=now")


def _filtered(stream: bytes, is_purged: Callable[[str], bool]) -> Iterator[bytes]:
    """A message names files, so it goes too where its commit touched a purged one."""
    lines = io.BytesIO(stream)
    while line := lines.readline():
        if not line.startswith(b"data "):
            yield line
            continue
        message, kept, is_touched = lines.read(int(line[5:])), [], False
        while (line := lines.readline()).startswith((b"from ", b"merge ", b"M ", b"D ")):
            if line[:2] in (b"M ", b"D ") and is_purged(_address_in(line)):
                is_touched = True
            else:
                kept.append(line)
        message = _NEUTRAL_MESSAGE if is_touched else message
        yield b"data %d\n%b" % (len(message), message)
        yield from (*kept, line)


def _address_in(line: bytes) -> str:
    name = line.rstrip(b"\n").split(b" ", 3 if line.startswith(b"M") else 1)[-1]
    if name.startswith(b'"'):  # Git quotes as C does, a byte at a time.
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
