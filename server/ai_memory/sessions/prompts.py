"""Tells what sort of thing a prompt is.

Its shape decides wherever it can, since that holds in any language. Lists of words only add to it:
nothing that a user says is dropped because its words are not listed here.
"""

import re
from functools import lru_cache

from ai_memory.common.text import size

_ASSENT = (
    r"y(?:es|ep|eah|up)?|ok(?:ay)?|sure|alright|go(?: on| ahead)?|do (?:it|th(?:is|at))|lgtm"
    r"|(?:sounds|looks) (?:good|great|right)|let[’']?s (?:do (?:it|th(?:is|at))|go)|agreed"
    r"|s[ií]m?|vale|claro|ja|oui|d[’']accord|да|хорошо|давай|好的?|是的?|可以|はい|네"
)
_CARRY_ON = (
    r"continu\w*|carry on|keep going|proceed|resume|next|(?:try )?again|pick (?:it )?up"
    r"|(?:from )?where (?:\w+ ){1,3}(?:left off|stopped)|where were we|finish(?: it)?(?: up)?"
    r"|(?:with )?the (?:work|task|handoff|implementation|plan)|implement|build it"
    r"|sigue|prossiga|(?:mach )?weiter|продолж\w+|дальше|继续|続けて(?:ください)?|계속(?:해)?"
)
_COURTESY = (
    r"no(?:pe)?|thanks?(?: you)?|great|good|nice|cool|perfect|hi|hello|hey|please|now|and|then|just"
    r"|gracias|obrigad[oa]|por favor|danke|bitte|merci|спасибо|谢谢|你好|请|ありがとう"
)
_FILLER = re.compile(rf"(?i)\W*(?:(?:{_ASSENT}|{_CARRY_ON}|{_COURTESY})(?![a-z])\W*)*")
_OPENS_WITH_ASSENT = re.compile(rf"(?i)\W*(?:{_ASSENT})(?![a-z])")
# People open any request with these, so they agree to something only when little else follows.
_THROAT_CLEARING = re.compile(r"(?i)\W*(?:ok(?:ay)?|alright|go|vale|好的?)(?![a-z])")
_MAX_FILLER_LENGTH = 60
_MAX_QUESTION_LENGTH = 120
_SHORT_BYTES = 60
_MOST_WORDS_OF_ASSENT = 3

_CORRECTION = re.compile(
    r"(?i)^\W*(?:no|nope|wait|stop|hold on|but)\b|\b(?:actually|instead|rather|wrong|mistake"
    r"|don[’']?t|never|not|revert|undo|scratch that|i meant|correction|try again"
    r"|changed? (?:of plan|my mind)|on second thought|turns out"
    r"|não|nunca|na verdade|en realidad|e[nm] vez de|jamais|plutôt|pas"
    r"|nicht|nie(?:mals)?|nein|kein\w*|(?:an)?statt|не|нет|никогда|вместо)\b"
    r"|不要|不对|不是|别|改成|改用|其实|错了|ないで|禁止|ではなく|하지 ?마|말고|절대"
)
_DENIAL = re.compile(
    r"(?i)\W*(?:(?:no|nope|não|non|nein|нет|wrong)[,.!]|that(?:[’']s| is) (?:wrong|not)|不对|違)"
)
_RULE = re.compile(
    r"(?i)\b(?:always|must|only|without|avoid|prefer|keep|ensure|make sure|needs to|from now on"
    r"|remember|si?empre|toujours|immer|всегда)\b|必须|必ず|항상"
)
# A question mark that ends a sentence, and is no part of an address or of code.
_QUESTION_MARK = re.compile(r"\?(?=[\s*_)\"”]|\Z)|[？؟]")
_LEAD_IN = r"(?i)\W*(?:(?:ok(?:ay)?|so|and|but|also|hmm|please)\W+)*"
_ASKS_TO_KNOW = re.compile(
    rf"{_LEAD_IN}(?:(?:can|could) you )?"
    r"(?:what|why|how|where|which|who|explain|describe|summari[sz]e|tell me|show me)\b"
)
_POLITE_REQUEST = re.compile(rf"{_LEAD_IN}(?:can|could|would|will) (?:you|we)\b")
# As an order to the agent, and not as in "the continue button" or "let the loader pick up X".
_TOLD_TO_GO_ON = (
    r"(?:^|[,.;:!?]|\b(?:please|you|we|let[’']?s|and|now|just|then|so|ok(?:ay)?|yes|(?:want|like) "
    r"(?:you )?to))\W*(?:contin[uú]\w*|carry on|pick up|take over|sigue|prossiga|продолж\w+)\b"
)
# With no noun after it, as there is in "the plan picker" or "the design tokens".
_THE_PLAN = (
    r"\b(?:the|that|our|its) (?:design|plan|hand-?off)\b(?! (?!(?:we|you|i|it|that|which|from"
    r"|in|for|and|but|with\w*|as|above|now|then|please|step|exactly|is|says|claude|codex|gemini)\b)\w)"
)
_REFERS_BACK = re.compile(
    rf"(?i){_TOLD_TO_GO_ON}|{_THE_PLAN}|^继续|\bmach\w* (?:\w+ ){{0,3}}weiter\b"
    r"|\b(?:left off|(?:last|other|previous) (?:session|agent)"
    r"|(?:we|as) (?:discussed|agreed|designed))\b"
)
# "Yes" and "no" are short in most languages, and stand before a comma.
_BRIEF_OPENING = re.compile(r"(?i)(?!(?:now|next|also|then|and|so|ok|okay|hey|hi)\b)\w{1,5}[,，、]")
_PRONOUN = re.compile(r"(?i)\b(?:it|them|those|these|keep going)\b|\b(?:that|this)\W*$")
_ABANDONS = re.compile(
    r"(?i)\b(?:forget (?:about )?(?:that|it|this)|never ?mind|something else|new task"
    r"|(?:drop|leave|park) (?:that|it|this)(?: for now)?[.,;])"
)
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_MACHINE_LINE = re.compile(
    r"^\s*(?:[$❯➜+\[{]|={3}|-{3} |at \S+|File \"|Traceback|\d\d:\d\d|\d{4}-\d\d)|^\s{2,}--"
    r"|\w\.\w+:\d+|\\$|\S{48}|^\s*\w*(?:[Ee]rror|Exception)\w*:|^\s*exit status|[;{}]$"
)
_WORD = re.compile(r"[぀-ヿ一-鿿]{2}|[^\W\d_぀-ヿ一-鿿]{3,}")
_STEM_LENGTH = 5
_COMMON_WORDS = frozenset(
    "the and for that this with you can are not but have has was what how why from into all its "
    "should would could let please now then also there when add fix use make want need "
    "yes yeah okay alright just keep going one both first second third option".split()
)


def is_filler(prompt: str) -> bool:
    """Says only "yes", "thanks" or "continue"."""
    return len(prompt) <= _MAX_FILLER_LENGTH and _FILLER.fullmatch(prompt) is not None


def is_short(prompt: str) -> bool:
    return size(prompt) <= _SHORT_BYTES


def is_terse(prompt: str) -> bool:
    """Too few words to describe a task: "B", "the second one", "2 and 3"."""
    is_one_word = len(prompt.split()) == 1 and len(_stems(prompt)) == 1
    return is_short(prompt) and (is_one_word or not _stems(prompt))


def points_at_something(prompt: str) -> bool:
    return is_terse(prompt) or (is_short(prompt) and _PRONOUN.search(prompt) is not None)


def refers_back(prompt: str) -> bool:
    """Points to earlier work in place of describing its own."""
    return len(prompt) <= 2 * _MAX_QUESTION_LENGTH and _REFERS_BACK.search(prompt) is not None


def opens_like_yes_or_no(prompt: str) -> bool:
    is_brief = is_short(prompt) and len(_stems(prompt)) <= _MOST_WORDS_OF_ASSENT
    return is_brief and _BRIEF_OPENING.match(prompt) is not None


def denies(prompt: str) -> bool:
    """Says that what the agent has just said is wrong."""
    return _DENIAL.match(prompt) is not None


def abandons(prompt: str) -> bool:
    return _ABANDONS.search(prompt[:_MAX_QUESTION_LENGTH]) is not None


def opens_with_assent(prompt: str) -> bool:
    if _THROAT_CLEARING.match(prompt) and len(_stems(prompt)) > _MOST_WORDS_OF_ASSENT:
        return False
    return _OPENS_WITH_ASSENT.match(prompt) is not None


@lru_cache(maxsize=1024)
def sounds_like_correction(prompt: str) -> bool:
    return _CORRECTION.search(_CODE.sub("", prompt)) is not None


@lru_cache(maxsize=1024)
def sounds_like_instruction(prompt: str) -> bool:
    """Forbids, insists or corrects. That only ranks a prompt higher."""
    return sounds_like_correction(prompt) or _RULE.search(_CODE.sub("", prompt)) is not None


def is_question(prompt: str) -> bool:
    """Asks to be told something, as opposed to asking politely for work."""
    if _ASKS_TO_KNOW.match(prompt) and len(prompt) <= _MAX_QUESTION_LENGTH:
        return True
    return _QUESTION_MARK.search(prompt[-3:]) is not None and not is_polite_request(prompt)


def is_polite_request(prompt: str) -> bool:
    return _POLITE_REQUEST.match(prompt) is not None


def asks_user(message: str) -> bool:
    """Whether an agent's message ends on a question, with perhaps a list of choices after it."""
    return _QUESTION_MARK.search(_CODE.sub("", message)[-400:]) is not None


@lru_cache(maxsize=1024)
def is_pasted_output(prompt: str) -> bool:
    """A log, a traceback or a terminal's screen, with no request of any length above it."""
    lines = [line for line in prompt.splitlines() if line.strip()]
    if len(lines) < 2 or lines[0].rstrip().endswith((".", "。")):
        return False
    machine_lines = [line for line in lines if _MACHINE_LINE.search(line[:400])]
    if _MACHINE_LINE.search(lines[0][:400] + " ") or lines[1].startswith(("❯ ", "➜ ")):
        return True
    return len(machine_lines) * 2 > len(lines) and is_short(lines[0])


def is_machine_line(line: str) -> bool:
    return _MACHINE_LINE.search(line[:400]) is not None


def shared_share(prompt: str, text: str) -> float:
    """How many of the prompt's words are in the text, from 0 to 1."""
    own = _stems(prompt)
    return len(own & _stems(text)) / len(own) if own else 0.0


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    words = (word for word in _WORD.findall(text.lower()) if word not in _COMMON_WORDS)
    return frozenset(word.removesuffix("s")[:_STEM_LENGTH] for word in words)
