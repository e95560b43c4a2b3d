"""Finds near-duplicates by hashing (MinHash in bands), so the work grows with the pages alone."""

import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise

_SKETCH_SIZE = 64
_BINS, _BINS_A_BAND = 16, 2
_FEWEST_PAIRS = 4
_ALIKE = 0.6
# A template puts many pages in one bucket, where each is only held against a few neighbours.
_NEIGHBOURS = 3
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_TITLE = re.compile(r"\A\s*# .*")


def hashes_of(body: str) -> list[int]:
    """Of each pair of neighbouring words, smallest first. None for too short a text."""
    words = _WORD.findall(_TITLE.sub("", body).casefold())
    found = {_hash(f"{first} {second}") for first, second in pairwise(words)}
    return sorted(found) if len(found) >= _FEWEST_PAIRS else []


def sketch(hashes: list[int]) -> bytes:
    return array("I", hashes[:_SKETCH_SIZE]).tobytes()


def bands(hashes: list[int]) -> set[int]:
    """Two texts that are alike very probably share one of these."""
    least = [0] * _BINS
    for each in reversed(hashes):
        least[each % _BINS] = each
    groups = (least[start : start + _BINS_A_BAND] for start in range(0, _BINS, _BINS_A_BAND))
    return {(first << 30) ^ second for first, second in groups if first or second}


def groups_in(buckets: Iterable[list[tuple[str, bytes]]]) -> Iterator[list[str]]:
    """Joins the pages, given with their sketches, that share a bucket and prove to be alike."""
    leader: dict[str, str] = {}

    def leader_of(path: str) -> str:
        while (above := leader.get(path, path)) != path:
            leader[path] = path = leader.get(above, above)
        return path

    for bucket in buckets:
        for place, (path, own) in enumerate(bucket):
            for other, theirs in bucket[max(0, place - _NEIGHBOURS) : place]:
                if leader_of(path) != leader_of(other) and _likeness(own, theirs) >= _ALIKE:
                    leader[leader_of(path)] = leader.setdefault(leader_of(other), leader_of(other))
    groups: dict[str, list[str]] = {}
    for path in list(leader):
        groups.setdefault(leader_of(path), []).append(path)
    return iter(groups.values())


def _likeness(one: bytes, other: bytes) -> float:
    first, second = set(array("I", one)), set(array("I", other))
    sample = sorted(first | second)[:_SKETCH_SIZE]
    return len(first.intersection(second, sample)) / len(sample)


def _hash(text: str) -> int:
    # A CRC is linear, so similar words would get related values without this mixing.
    return (zlib.crc32(text.encode(errors="replace")) * 0x9E3779B97F4A7C15 >> 32) & 0xFFFFFFFF
