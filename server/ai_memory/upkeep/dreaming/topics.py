"""Sorts cold pages into groups worth merging, by what each is about rather than by pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ai_memory.projects.project import Project
from ai_memory.search.english import STOP_WORDS
from ai_memory.upkeep.outline import Outline
from ai_memory.upkeep.staleness.staleness import FileSighting

_MOST_PAGES = 6
_WORD = re.compile(r"[^\W\d\u3400-\u9fff]{4,}|[\u3400-\u9fff]{2}")
_ANY_TASK = STOP_WORDS | set(
    "change changes check code create fixed make note notes session test tests untitled".split()
)


@dataclass(frozen=True)
class Group:
    project: Project
    topic: str
    paths: list[str]  # Oldest first.


def groups_of(cold: Sequence[Outline], files: Mapping[str, list[FileSighting]]) -> list[Group]:
    """A page goes with the rarest file that it shares, or failing that, the rarest title word."""
    topics = {
        page.path: [
            *((0, each.file) for each in files.get(page.path, ())),
            *((1, word) for word in set(_WORD.findall(page.title.lower())) - _ANY_TASK),
        ]
        for page in cold
    }
    counts = Counter(topic for own in topics.values() for topic in own)
    members = defaultdict(list)
    for page in sorted(cold, key=lambda page: (page.written_at, page.path)):
        if shared := [(t[0], counts[t], t[1]) for t in topics[page.path] if counts[t] > 1]:
            members[min(shared)[2]].append(page)
    return [
        Group(pages[0].project, topic, [page.path for page in part])
        for topic, pages in members.items()
        for start in range(0, len(pages), _MOST_PAGES)
        if len(part := pages[start : start + _MOST_PAGES]) > 1
    ]
