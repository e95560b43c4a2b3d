"""What a page asserts, in a form where two pages disagree if one subject has two values.

Equal subjects meet in an index, so no page is compared with another. The price is that a
disagreement in other words goes unseen, which is the side to err on.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ai_memory.search.terms import stem
from ai_memory.upkeep import families
from ai_memory.upkeep.prose import lines_of, sentences_of

_MAX_CLAIMS = 300
_MAX_WORDS = 24

# The past, the possible and the conditional contradict nothing.
_UNCOMMITTED = re.compile(
    r"\b(?:if|when|unless|until|except|whether|or|either|could|might|may|maybe|perhaps|would|was"
    r"|were|did(?:n't)?|had|we used|used to|previously|formerly|originally|earlier|rejected"
    r"|consider\w*|tried|sometimes|only|also|example|e\.g|option|todo|not always)\b"
    r"|^(?:it|its|it's|they|that|these|those|then|this (?!project|repo))\b"
    r"|以前|之前|曾经|如果|可能|也许|或|考虑|有时"
)
_OTHER_ROADS = re.compile(
    r"(?i)alternative|rejected|option|history|before|previous|context|problem|symptom|wrong|bad"
    r"|don't|avoid|never|备选|历史|背景"
)
_AREA = re.compile(r"(?i)\b(?:front-?end|back-?end|mobile|ios|android|legacy|staging|production)\b")
_LABEL = re.compile(r"^(?:decision|rule|note|important|决定|规则)\s*[:：]\s*")
_REASON = re.compile(r",? (?:because|since|so that) .*|，?因为.*")
_NEGATION = re.compile(
    r"\b(?:not|never|no longer|avoid|cannot|can't|won't|\w+n't)\b|不再|不|禁止|从不|别(?=用)"
)
_OPPOSITES = {"disabled": "enabled", "disable": "enable", "forbidden": "allowed", "禁用": "启用"}
_OPPOSITE = re.compile("|".join(_OPPOSITES))
_WORD = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,]\d+)*(?![a-z])|[^\W\u3400-\u9fff]+")
_NUMBER = re.compile(r"[\d.,]+")
_FILLER = frozenset(
    "a an the we i you our my do does is are be must should shall will can always please ever now "
    "this project repo repository here 我 们 会 要 已 的 请 了 应 该 必 须".split()
)
_CHOOSING = re.compile(
    r"\b(?:us(?:e|es|ing)|prefer\w*|with|switched|moved|migrated|chose|is)\b|使用|采用|改用|用"
)
# Words that say what a choice is for, and so do not narrow where it holds.
_PURPOSE = frozenset(
    map(
        stem,
        "use prefer with switched moved migrated chose to for as in of all install dependencies "
        "packages manager management run runner format formatter code indent indentation build "
        "tool everywhere projects 使 用 采 改 安 装 依 赖 管 理 包".split(),
    )
)
_SETTING = re.compile(
    r"timeout|\bport\b|limit|\bmax|\bmin(?:imum)?\b|expire|\bttl\b|\bretr(?:y|ies)|interval"
    r"|retention|\bsize\b|length|threshold|超时|端口|上限"
)


@dataclass(frozen=True)
class Claim:
    subject: str
    value: str
    sentence: str


def claims_in(title: str, body: str) -> list[Claim]:
    """A subject on which the page itself says two things is a comparison, and is left out."""
    area = " ".join(sorted({word.lower().replace("-", "") for word in _AREA.findall(title)}))
    found: dict[str, Claim | None] = {}
    claims = (claim for sentence in _own_sentences(body) for claim in claims_of(sentence))
    for claim in islice(claims, _MAX_CLAIMS):
        subject = f"{area}:{claim.subject}"
        first = found.setdefault(subject, Claim(subject, claim.value, claim.sentence))
        if first and first.value != claim.value:
            found[subject] = None
    return [claim for claim in found.values() if claim]


def _own_sentences(body: str) -> Iterator[str]:
    is_aside = False
    for line in lines_of(body):
        if line.startswith("#"):
            is_aside = line.startswith("##") and bool(_OTHER_ROADS.search(line))
            if len(line.split()) < 3:
                continue
        if not is_aside:
            yield from sentences_of(line)


def claims_of(sentence: str) -> Iterator[Claim]:
    """From the most literal to the most abstract."""
    text = _REASON.sub("", _LABEL.sub("", families.plain(sentence)))
    if _UNCOMMITTED.search(text):
        return
    text, negations = _NEGATION.subn(" ", text)
    text, opposites = _OPPOSITE.subn(lambda found: _OPPOSITES[found[0]], text)
    words = _words(text)
    if not 0 < len(words) <= _MAX_WORDS or negations > 1:
        return
    is_denied = (negations + opposites) % 2 == 1
    yield Claim(" ".join(words), "no" if is_denied else "yes", sentence)
    if is_denied:
        return
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    if len(numbers) == 1 and _SETTING.search(text):
        subject = " ".join("#" if word == numbers[0] else word for word in words)
        yield Claim(subject, numbers[0].replace(",", ""), sentence)
    if _CHOOSING.search(text) and (choice := families.choice_in(text)):
        family, member = choice
        implied = _PURPOSE.union(_words(family.name.lower()))
        scope = set(_words(families.MEMBER.sub(" ", text))) - implied
        yield Claim(" ".join([f"<{family.name}>", *sorted(scope)]), member, sentence)


def _words(text: str) -> list[str]:
    words = (word for word in _WORD.findall(text) if word not in _FILLER)
    return [stem(word) if word.isascii() and word.isalpha() else word for word in words]
