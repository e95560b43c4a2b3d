"""Finds lasting preferences in what a user typed, in English and Chinese."""

import re
from collections.abc import Iterator

from ai_memory.upkeep import families
from ai_memory.upkeep.contradictions import claims_of
from ai_memory.upkeep.profile.preference import Preference, path_for
from ai_memory.upkeep.prose import lines_of, sentences_of

# A longer prompt is mostly pasted, and its words may be anybody's.
_LONGEST_PROMPT = 2_000

# Things that one does by choice, unlike "get", "see" or "forget".
_ACT = (
    r"(?:use|write|run|add|keep|put|prefer|avoid|commit|push|ask|indent|format|name|test|squash"
    r"|rebase|reply|answer|respond|include|mock|sign|pin|sort|document|create|install|follow"
    r"|stick|lint|merge|explain|force|amend|check|place|wrap|log)\b"
)
_ACT_ZH = r"(?:用|写|放|运行|跑|提交|推送|加|保持|遵循|回复|回答|避免)"
_ADVERBS = r"(?:(?:really|generally|usually|strongly|much|personally|always|also) )*"
_OPENING = re.compile(
    r"^(?:(?:by the way|btw|also|and|so|ok|no|note|remember|fyi|please)(?: that)?[,:]? "
    r"|(?:另外|对了|记住|顺便说一下|请)[，：,:]?)+"
)
_EVERYWHERE = re.compile(
    r",? ?\b(?:in|for|across|on) (?:all|every|any)(?: of)?(?: my| our)?(?: new)?"
    r" (?:projects?|repos?|repositor(?:y|ies))\b,? ?"
    r"|在?(?:我的)?(?:所有|每个)的?(?:项目|仓库)[中里]?都?"
)
_HERE = re.compile(
    r",? ?\b(?:(?:in|for) this (?:project|repo|repository|codebase)|here)\b,? ?"
    r"|在?(?:这个|本)(?:项目|仓库)[中里]?，?"
)
_PERSONAL = re.compile(
    rf"i {_ADVERBS}(?=prefer (?!to |the )|(?:prefer|like) (?:to {_ACT}|using)"
    rf"|(?:don't like|do not like|dislike|hate) (?!the |how |what |when ))"
    rf"|i (?:always |usually |generally |normally |(?=never ))(?=(?:never )?{_ACT})"
    r"|my preference is (?:for |to )?"
    rf"|我(?:个人)?(?:更|比较|最)?(?:(?=不喜欢)|喜欢|偏好|倾向于?|习惯)"
    rf"|我(?:一般|通常|总是|一直|(?=从不))(?=.{{0,8}}{_ACT_ZH})"
)
_STANDING = re.compile(
    rf"(?:we )?(?:always |(?=never |don't ever ))(?=(?:never |don't ever )?{_ACT})"
    rf"|(?:from now on|going forward|as a rule),? (?:please )?(?:always )?"
    rf"(?=(?:never |don't |do not )?{_ACT})"
    rf"|(?:以后|今后|从现在起|永远|始终|一律)[都请，]*(?=.{{0,8}}{_ACT_ZH})"
)
_RULE = re.compile(r"(?:always |never |don't |do not )?(?:use|prefer|avoid|follow|keep)\b|.?.?用")
# It points at something in this conversation, or holds only for the moment.
_PASSING = re.compile(
    r"\b(?:this|these|those|it|them|option|for now|today|that(?= one\b|\W*$))\b"
    r"|这个|这种|这样|那个|这次|暂时|方案|第.个"
)
_STACK_WORDS = {
    "python": r"python|pytest|mypy|django|dataclass|docstring|type hints|f-string",
    "javascript": r"javascript|typescript|react|\bnode|default exports?|eslint|\bnpm|\byarn|pnpm",
    "rust": r"\brust\b|cargo|clippy|unwrap",
    "go": r"golang|\bin go\b|gofmt",
    "java": r"\bjava\b|kotlin",
}
_CATEGORY_WORDS = {
    "testing": r"\btest|mock|测试",
    "workflow": r"commit|push|merge|branch|rebase|review|提交|推送|分支",
    "style": r"comment|docstring|name|function|type|export|indent|style|注释|注解|命名",
}


def statements_in(prompt: str) -> Iterator[Preference]:
    for line in lines_of(prompt) if len(prompt) <= _LONGEST_PROMPT else ():
        yield from filter(None, map(_statement, sentences_of(line)))


def _statement(sentence: str) -> Preference | None:
    text, everywhere = _EVERYWHERE.subn(" ", _OPENING.sub("", sentence.lower()))
    text, here = _HERE.subn(" ", text)
    text = _OPENING.sub("", text.strip())
    personal = _PERSONAL.match(text)
    cue = personal or _STANDING.match(text)
    if not (cue or (everywhere and _RULE.match(text))) or _PASSING.search(text):
        return None
    core = text[cue.end() if cue else 0 :].strip(" .!。！")
    is_general = bool(everywhere or personal) and not here
    claims = list(claims_of(core))
    # "Use" makes a choice of a bare "pnpm", as in "my preference is pnpm".
    choice = families.choice_in(families.plain(core))
    if choice and any(c.subject == f"<{choice[0].name}>" for c in claims_of(f"use {core}")):
        return Preference.choosing(*choice, sentence, is_general=is_general)
    name = re.sub(r"^(?:never|don't(?: ever)?|do not|不要|从不) ?", "", core)
    if len(name) < 3:
        return None
    return Preference(
        subject=claims[0].subject if claims else core,
        value=claims[0].value if claims else "yes",
        text=sentence,
        path=path_for(_first_match(_CATEGORY_WORDS, core) or "habits", name),
        stack=_first_match(_STACK_WORDS, core) or (choice[0].stack if choice else ""),
        is_general=is_general,
    )


def _first_match(patterns: dict[str, str], text: str) -> str:
    return next((name for name, pattern in patterns.items() if re.search(pattern, text)), "")
