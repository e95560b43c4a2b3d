"""A few hashes of a file's lines: enough to tell later how much of it is left."""

import zlib
from array import array
from functools import lru_cache

_SAMPLE_SIZE = 48
_FEWEST_LINES = 4
_MAX_BYTES = 1024 * 1024
_STILL_THE_SAME = 0.5


def sample_of(content: bytes) -> bytes:
    """Empty for a file of which too little can be said."""
    hashes = _hashes(content)
    is_usable = len(hashes) >= _FEWEST_LINES and b"\0" not in content[:8000]
    return array("I", sorted(hashes)[:_SAMPLE_SIZE]).tobytes() if is_usable else b""


def read(file: str) -> bytes:
    try:
        with open(file, "rb") as opened:
            return opened.read(_MAX_BYTES)
    except OSError:
        return b""


@lru_cache(maxsize=2048)
def is_much_changed(file: str, stamp: object, sample: bytes) -> bool:
    """Lines that were only added or indented leave what a page says of the rest true."""
    return not is_left_in(read(file), sample)


def is_left_in(content: bytes, sample: bytes) -> bool:
    then = array("I", sample)
    return len(_hashes(content).intersection(then)) >= _STILL_THE_SAME * len(then)


def _hashes(content: bytes) -> set[int]:
    lines = (line.translate(None, b" \t\r'\"") for line in content[:_MAX_BYTES].split(b"\n"))
    return {zlib.crc32(line) for line in lines if len(line) > 3}
