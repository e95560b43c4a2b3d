"""How much a page bears on a prompt. A shared word or two is chance, and counts for nothing."""

from dataclasses import dataclass

from ai_memory.recall.gist import gist_of
from ai_memory.upkeep.knowledge.own_words import sentences_in
from ai_memory.upkeep.matching.cues import OCCASION
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.words import WORKFLOW, names_in, terms_in
from ai_memory.wiki.page import Page

_MOST_TERMS = 60
_CERTAIN = 10.0
# Of a page's title, and of a prompt's own words, the share that the other must have.
_OF_THE_TITLE = 0.5
_OF_THE_PROMPT = 0.5
# Every project has these.
_COMMON_NAMES = frozenset(
    "readme.md changelog.md claude.md agents.md package.json index.js index.ts main.py main.go "
    "--help --verbose --version --force github.com e.g i.e".split()
)


@dataclass(frozen=True)
class Subject:
    """What a prompt is about."""

    terms: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, prompt: str) -> "Subject":
        typed = " ".join(sentences_in(prompt))
        terms = list(dict.fromkeys(terms_in(typed)))[:_MOST_TERMS]
        return cls(
            frozenset(terms), frozenset(sorted(names_in(typed) - _COMMON_NAMES)[:_MOST_TERMS])
        )


def bearing(page: Page, subject: Subject) -> float:
    """Zero for a page that is not to be told."""
    occasion = set(terms_in(str(page.get(OCCASION) or "")))
    if occasion and len(occasion & subject.terms) * 2 > len(occasion) - (len(occasion) > 2):
        return _CERTAIN
    # A rule is about the work itself, and so its everyday words count.
    ignored = frozenset() if page.kind == Kind.RULE else WORKFLOW
    title, asked = set(terms_in(page.title)) - ignored, subject.terms - ignored
    gist = gist_of(page)
    in_title = title & asked
    in_page = in_title | (set(terms_in(gist)) & asked)
    names = names_in(f"{page.title} {gist}") & subject.names
    has_most_of_title = len(in_title) >= max(2, _OF_THE_TITLE * len(title))
    has_most_of_prompt = len(in_page) >= max(3, _OF_THE_PROMPT * len(asked))
    is_named = bool(names & names_in(page.title)) or (bool(names) and len(in_page) >= 3)
    if not in_title - WORKFLOW or not (has_most_of_title or has_most_of_prompt or is_named):
        return 0
    return len(in_title) + len(in_page) / 2 + len(names)
