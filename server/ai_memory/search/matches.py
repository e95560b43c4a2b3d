"""Where a question's terms are in one section."""

import re
from bisect import bisect
from collections.abc import Iterable

from ai_memory.search.documents import Section

# What the user said, and what a page is called, count as if they were said twice.
_STRESSED = 2
_PASSAGE_SATURATION = 0.5


class Matches:
    def __init__(self, section: Section, terms: Iterable[str]) -> None:
        self.section = section
        self.places: list[tuple[int, str, int]] = []  # Offset, term and how many times it counts.
        self.counts: dict[str, int] = {}
        self.in_labels: list[str] = []
        find, ends = section.terms.find, section.ends
        for term in terms:
            needle, count = f" {term} ", 0
            offset = find(needle)
            if 0 <= offset < ends[0]:
                self.in_labels.append(term)
            while offset >= 0:
                stretch = bisect(ends, offset)
                times = 1 if stretch % 2 or stretch == len(ends) else _STRESSED
                self.places.append((offset, term, times))
                count += times
                offset = find(needle, offset + 1)
            if count:
                self.counts[term] = count
        self.places.sort()

    def best_window(self, worth: dict[str, float], width: int, start: int = 0) -> tuple[float, int]:
        """The most that any `width` characters of terms are worth, and where they begin."""
        places = [place for place in self.places if place[0] >= start] if start else self.places
        inside = dict.fromkeys(self.counts, 0)
        best, best_offset, score, tail = 0.0, start, 0.0, 0
        half = _PASSAGE_SATURATION
        for offset, term, times in places:
            before = inside[term]
            after = inside[term] = before + times
            score += worth[term] * (after / (after + half) - before / (before + half))
            while places[tail][0] < offset - width:
                _, term, times = places[tail]
                before = inside[term]
                after = inside[term] = before - times
                score += worth[term] * (after / (after + half) - before / (before + half))
                tail += 1
            if score > best + 1e-9:
                best, best_offset = score, places[tail][0]
        return best, best_offset

    def find_phrase(self, phrase: list[str], start: int = 0) -> int | None:
        text = self.section.terms
        if not all(f" {term} " in text for term in phrase):
            return None
        found = re.compile(" " + r"\s+".join(map(re.escape, phrase)) + " ").search(text, start)
        return found.start() if found else None
