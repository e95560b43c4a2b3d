"""Turns text into the terms that are indexed and looked up.

A *word* is whatever stands between white space. It gives any number of *terms*: `getUserName()`
gives `get`, `user`, `name` and `getusernam`. Words repeat, so each is analysed once and remembered,
which is several times faster than tantivy's regex tokenizer.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from ai_memory.search.english import BASE_FORMS

_LONGEST_TERM = 80
_REMEMBERED_WORDS = 200_000

# Scripts that do not put spaces between words, or that join particles to them:
# Thai and Lao, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003ffff\uac00-\ud7af"
)
# Python does not count the vowel signs of Indic scripts as letters.
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
_NAME = rf"{_LETTERS}(?:(?:_+|[-']){_LETTERS})*"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_NAME}(?:(?:[./\\]|::){_NAME})*(?:\+\+|#(?!\w))?")
_PATH_SEPARATOR = re.compile(r"[/\\]")
_NAME_SEPARATOR = re.compile(r"\.|::")
_PART_SEPARATOR = re.compile(
    r"[-_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=[\d#])|(?<=\d)(?=\D)"
    r"|(?=\+\+)"
)
_HASH = re.compile(r"[0-9a-f]{7,}|.{80,}")  # Its parts mean nothing.
_ACCENTS = re.compile("[\u0300-\u036f]")
_FOLDER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.ascii_fold())
_STEMMER = _FOLDER.filter(Filter.stemmer("english")).build()


def runs(word: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each stretch of a word that gives terms: its start, its end and the terms."""
    if word.isascii() and (bare := word.rstrip(",.:;!?")).isalpha():  # Most words are this simple.
        yield 0, len(bare), _path_terms(bare)
        return
    found = list(_RUN.finditer(word))
    if not found and (symbols := word.strip("`")):  # An operator or an emoji stands for itself.
        yield 0, len(word), [symbols[:_LONGEST_TERM]]
    for run in found:
        if run[1]:
            for start in range(*run.span()):
                yield start, start + 1, [word[start]]
                if start + 1 < run.end():
                    yield start, start + 2, [word[start : start + 2]]
        else:
            yield *run.span(), _path_terms(run[0])


def is_unspaced(term: str) -> bool:
    run = _RUN.match(term)
    return bool(run and run[1])


def compose(text: str) -> str:
    """One spelling for what looks the same: full-width letters, ligatures, curly apostrophes."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


@lru_cache(maxsize=4096)
def stem(part: str) -> str:
    part = part.casefold()
    if not part.isascii():
        part = _ACCENTS.sub("", unicodedata.normalize("NFD", part))
    return "".join(_STEMMER.analyze(BASE_FORMS.get(part, part)[:_LONGEST_TERM]))


def _path_terms(path: str) -> list[str]:
    """The parts, then the wholes, so that `app.py` ranks above a page with `app` and `py`."""
    if path.isalpha() and (path.islower() or path.istitle()):
        return [stem(path)]
    terms: list[str] = []
    steps = _PATH_SEPARATOR.split(path.removesuffix("'s"))
    for step in steps:
        names = _NAME_SEPARATOR.split(step)
        for name in names:
            parts = [name] if _HASH.fullmatch(name) else _PART_SEPARATOR.split(name)
            parts = [part for part in parts if part]
            terms += map(stem, parts)
            if len(parts) > 1:
                terms.append(stem("".join(parts)))
        terms += (stem(f"{first}.{second}") for first, second in pairwise(names))
    terms += (stem(f"{first}/{second}") for first, second in pairwise(steps))
    return [term for term in terms if term]


class _Lines(dict[str, str]):
    def __missing__(self, word: str) -> str:
        line = " ".join(["", *(term for *_, terms in runs(compose(word)) for term in terms), ""])
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        if len(word) <= _LONGEST_TERM:
            self[word] = line
        return line


_lines = _Lines()


def term_text(text: str) -> str:
    """A line for each word, holding its terms with a space on both sides of each.

    Ranking finds a term in this with `str.find`, and a snippet finds the word by its line number.
    """
    return "\n".join(map(_lines.__getitem__, text.split()))


def terms_of(text: str) -> list[str]:
    return term_text(text).split()


def offsets_of(term: str, term_text: str) -> list[int]:
    # `find` skips ahead by the needle's last character, so a closing space would halve its speed.
    needle, offsets = " " + term, []
    offset = term_text.find(needle)
    while offset >= 0:
        end = offset + len(needle)
        if term_text[end] == " ":
            offsets.append(offset)
        offset = term_text.find(needle, end)
    return offsets


def forget_words() -> None:
    """Give back the memory that remembered words take."""
    _lines.clear()
