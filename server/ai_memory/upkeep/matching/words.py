"""Which words of a text say what it is about."""

import re
from functools import lru_cache

from ai_memory.search.english import BASE_FORMS, STOP_WORDS
from ai_memory.search.terms import compose, stem

# Cut this short, a word with a slip near its end still matches.
_STEM_LENGTH = 6
_ADDRESS = re.compile(r"\b[a-z]+://\S+")
_WORD = re.compile(r"(?=([぀-ヿ一-鿿]{2}))|([^\W_぀-ヿ一-鿿]+(?:['-][a-z]+)*)")
# A name that no sentence has by chance: a path, an option, `snake_case` or `camelCase`.
_NAME = re.compile(
    r"(?<![\w/.-])(?:--[a-z][\w-]{2,}|[\w@.-]*\w/[\w./-]*\w|[\w-]+\.[a-z]{1,4}(?![\w.])"
    r"|[A-Za-z]\w*[a-zA-Z]_\w+|[A-Za-z][a-z]+[A-Z]\w+)"
)

_EMPTY_WORDS = """
    able actually add ahead along already also always another anymore anything anyway around ask
    away back bad basically begin best better bit call case change check come complete continue
    correct create current currently definitely different done dont easy either else enough ensure
    etc even ever every everything exactly example far feel few fine finish first fix follow further
    get give go good great guess happen help hey hi idea im implement including inside instead isn
    its ive keep kind know last later least leave less let let's lets like little longer look lot
    make may maybe mean move must necessary need never new next nice nothing now number ok okay old
    one open option part per perform place please point possible prefer pretty probably proceed
    proper properly put quick quite rather really remember required rest right run same say second
    see seem set show simple simply since something sorry sound start step still stop sure take tell
    thank thanks that's there's thing think three time today try two understand update use using via
    want way well what's whether whole within without wonder work would write yeah yes yet
"""
# What any project's work is made of, whatever it builds.
_WORKFLOW_WORDS = """
    agent amend branch build bump changelog checkout ci code comment commit coverage dependency
    deploy description doc docs documentation file format gh git github issue lint linter linting
    main master merge message npm plan pnpm pr project publish pull push readme rebase release repo
    repository review squash stash subagent tag test ticket typecheck version warning worktree
    提交 分支 测试 发布 合并 推送 文档 注释 版本 部署
"""


@lru_cache(maxsize=8192)
def stem_of(word: str) -> str:
    word = word.lower()
    return stem(BASE_FORMS.get(word, word))[:_STEM_LENGTH] if word.isascii() else word


_FILE_ENDINGS = ("md", "js", "ts", "tsx", "py", "rs", "txt")
_EMPTY = frozenset({*STOP_WORDS, *_EMPTY_WORDS.split(), *_FILE_ENDINGS})
_EMPTY_STEMS = frozenset(stem(word) for word in _EMPTY)
WORKFLOW = frozenset(map(stem_of, _WORKFLOW_WORDS.split()))


def terms_in(text: str) -> list[str]:
    """In order, and without the words that could be about anything."""
    found = _WORD.findall(_ADDRESS.sub(" ", compose(text)).replace("’", "'"))
    words = (pair or word.lower() for pair, word in found)
    return [stem_of(word) for word in words if not _is_empty(word)]


def subject_terms_in(text: str) -> set[str]:
    """Without the words of everyday workflow either."""
    return set(terms_in(text)) - WORKFLOW


def names_in(text: str) -> set[str]:
    return {name.lower() for name in _NAME.findall(_ADDRESS.sub(" ", text))}


@lru_cache(maxsize=8192)
def _is_empty(word: str) -> bool:
    if len(word) < 2 or word.isdigit() or word in _EMPTY:
        return True
    return word.isascii() and stem(BASE_FORMS.get(word, word)) in _EMPTY_STEMS
