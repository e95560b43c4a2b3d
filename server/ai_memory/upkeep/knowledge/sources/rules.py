"""How the user wants work to be done here. Only what a person typed is read."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ai_memory.sessions import events
from ai_memory.upkeep import families
from ai_memory.upkeep.contradictions import claims_of
from ai_memory.upkeep.knowledge.evidence import Evidence, Weight
from ai_memory.upkeep.knowledge.exchange import Exchange
from ai_memory.upkeep.knowledge.own_words import sentences_in
from ai_memory.upkeep.knowledge.passages import capitalised, clipped
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.words import WORKFLOW, terms_in
from ai_memory.upkeep.opaque_ids import mark

_LONGEST_TITLE = 200
_MOST_TERMS_OF_A_CLAUSE = 8
# Two statements this short are the same rule if they share two words.
_MOST_TERMS_OF_A_SLOGAN = 4

_OPENING = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|yep|no(?=,)|so|and|but|also|then|now|just|please|first|btw|oh"
    r"|by the way|one more thing(?: is)?|go ahead(?: and| with)?|maybe|actually|again|i think"
    r"|(?:can|could|would|will) (?:you|we)|let'?s|i (?:want|need|'d like) you to)\b[,:]? *"
    r"|(?:另外|对了|请)[，：,:]?)+"
)
_LATER = r"(?:the )?(?:future|next time|later)"
_ASKS_TO_REMEMBER = re.compile(
    r"(?i)(?:^|(?<=[.,;!] )|(?<=please )|(?<=and )|(?<=also ))(?:"
    r"(?:remember|memori[sz]e|(?:keep|bear) in mind)(?! (?:when|how|what|why|the|our|my|we|i)\b)"
    rf"(?: this| that| it)?(?: (?:for|in) {_LATER}(?: sessions)?)?"
    rf"|(?:make a )?note (?:this )?for {_LATER}|for future reference"
    r"|(?:add|save) (?:this |that )?to (?:your )?memory|(?:new|project|house) rule(?=:)"
    r")\b[,:]? *(?:that )?|(?:请)?记住[，：,:]?"
)
_FROM_NOW_ON = re.compile(
    r"(?i),? ?\b(?:from now on|going forward|from here on|in (?:the )?future|as a rule)\b,? ?"
    r"|(?:以后|今后|从现在起)[都请，]*"
)
_IN_THIS_PROJECT = re.compile(
    r"(?i)\b(?:in|for|on) (?:this|our) (?:repo|repository|project|code ?base)\b"
    r"|(?:这个|本)(?:项目|仓库)"
)
_ALWAYS = re.compile(
    r"(?i)^(?:(?:we|you) )?(?:(?:should|must|will) )?(?:always|never|(?:don't|do not) ever)\b"
    r"|^(?:we|you) (?:must|should) not\b|^(?:永远|始终|一律|绝不|禁止)"
)
_INSISTS = re.compile(
    r"(?i)^(?:(?:we|you) )?(?:don't|do not|no|avoid|prefer|ensure|make sure|stop|must|only|use)\b"
    r"|^(?:不要|必须)"
)
_FORBIDS = re.compile(
    r"(?i)^(?:(?:ensure|make sure) )?(?:(?:we|you) )?(?:don't|do not|avoid|stop)\b|^不要"
)
_USES = re.compile(r"(?i)(?:use|prefer|stick|switch)\b|.?.?用")
_VERB = (
    r"(?:add|ask|avoid|branch|build|bump|check ?out|clean|commit|complete|create|delete"
    r"|deploy|do|document|ensure|follow|format|give|include|initiate|install|keep"
    r"|launch|lint|make|mention|merge|open|pin|prefer|publish|pull|push|put|rebase|release"
    r"|remove|reply|run|sign|split|squash|start|stick|tag|test|update|use|wait|work|write)\b"
)
_ORDER = re.compile(
    rf"(?i)(?:(?:we|you) (?:should|must|need to|have to) )?(?:also |always )?{_VERB}|[一-鿿]"
)
_FORGOTTEN = re.compile(
    r"(?i)\b(?:too|as well|again)\W*$|\b(?:missed|forgot|don't forget)\b|\balso (?:update|bump)\b"
    r"|也要|别忘"
)
# Files that go with a change, and that an agent has to be reminded of.
_COMPANION = re.compile(r"(?i)\b(?:readme|changelog|lock ?file|docs|documentation|translations?)\b")
_HOW = re.compile(r"(?i)\b(?:follow(?:ing)?|with(?:out)?|using|until|through|via|run an?)\b")
_NEGATION = re.compile(
    r"(?i)\b(?:never|not|no|don't|dont|avoid|stop|without|shouldn't|mustn't)\b(?! forget)"
    r"|不要|禁止|绝不"
)
# It points at something in this conversation, so it cannot be told to another.
_POINTS = re.compile(
    r"(?i)\b(?:this|these|those|that(?! (?:the|we|you|all|every|each|no)\b)|it|them|here|above)\b"
    r"|\b(?:both|same)\b|[#v]\d|\d\.\d|https?:|这个|那个"
)
_FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|this time|today|right now|yet|at the moment)\b"
    r"|\bfor this (?:one|task|pr|change)\b|这次|暂时"
)
_CLAUSE_END = re.compile(
    rf"(?i)[,;，；] *| - | (?:and(?: then)?|then|but|so|(?:before|after) that) "
    rf"(?={_VERB}|don't|do not)"
)
_OCCASION = re.compile(
    r"(?i)^((?:to|when(?:ever)?|before|after|if|for|on) [^,:]{3,60})[,:]"
    r"|\b((?:when(?:ever)?|before|after) [^,:]{3,60})$"
)
# These come up in every session with no word from the user, so their rules are always told.
_ROUTINE = frozenset(terms_in("commit committing push edit editing test code file task pr review"))
_AGENTS_NOTES = re.compile(r"(?i)(?:^|/)(?:MEMORY|CLAUDE|AGENTS|GEMINI)\.md$|/memory/")
_PROMISE = re.compile(
    r"(?i)\b(?:going forward|from now on|i['’]ll remember|in (?:the )?future|to (?:my )?memory)\b"
)


def may_state_a_rule(prompt: str) -> bool:
    """A quick look, for a prompt whose rule should have its page at once."""
    start = prompt[:2_000]
    return any(cue.search(start) for cue in (_ASKS_TO_REMEMBER, _FROM_NOW_ON, _IN_THIS_PROJECT))


def rules_in(exchange: Exchange) -> Iterator[Evidence]:
    before = exchange.before.last_words if exchange.before else ""
    sentences = sentences_in(exchange.prompt, before)
    for refused in (each for each in exchange.events if isinstance(each, events.Refused)):
        sentences += sentences_in(refused.reason)
    stated = _stated_for_good(sentences)
    for statement in dict.fromkeys(stated.values()):
        yield _stated_rule(exchange, statement)
    for sentence in sentences:
        is_stated = sentence in stated or sentence in stated.values()
        if not is_stated and not _FOR_THE_MOMENT.search(sentence):
            yield from _instructions(exchange, sentence)


def _stated_for_good(sentences: list[str]) -> dict[str, str]:
    """By sentence, what the user says there is to hold in later sessions too."""
    stated = {}
    for number, sentence in enumerate(sentences):
        if sentence.endswith(("?", "？")) and not re.match(r"(?i)(?:can|could) you", sentence):
            continue
        text = _OPENING.sub("", sentence)
        if asked := _ASKS_TO_REMEMBER.search(text):
            rest = text[asked.end() :].strip(" .!?。")
            # "Remember to …" is how people also add a step to the task in hand.
            if rest.lower().startswith("to ") and asked[0].strip().lower() == "remember":
                if not _is_lasting(rest[3:]) and not re.match(r"(?i)to (?:always|never)", rest):
                    continue
                rest = rest[3:]
            if not terms_in(rest) or rest.startswith("and "):
                rest = text[: asked.start()].strip(" ,") or _neighbour(sentences, number)
            stated[sentence] = rest
        elif _is_lasting(text):
            stated[sentence] = _OPENING.sub("", _FROM_NOW_ON.sub(" ", text).strip())
    return {sentence: text for sentence, text in stated.items() if terms_in(text)}


def _neighbour(sentences: list[str], number: int) -> str:
    """What a bare "remember this" is about."""
    following, preceding = sentences[number + 1 : number + 2], sentences[:number][-1:]
    if sentences[number].endswith(":"):
        return "".join(following)
    return "".join(preceding or following)


def _is_lasting(text: str) -> bool:
    rest = _OPENING.sub("", _FROM_NOW_ON.sub(" ", text).strip())
    rest = _IN_THIS_PROJECT.sub("", rest).strip(" ,，")
    is_rule = _ALWAYS.match(rest) or _INSISTS.match(rest)
    if _FOR_THE_MOMENT.search(text) or _POINTS.search(rest):
        return False
    if _FROM_NOW_ON.search(text):
        return bool(
            is_rule or _ORDER.match(rest) or re.search(r"(?i)\b(?:should|must|can|may)\b", rest)
        )
    if re.match(r"(?i)we (?:no longer|(?:don't|do not) .* any ?more$)", rest.rstrip(".")):
        return True
    is_custom = re.match(r"(?i)we (?:use|don't|do not|only)\b", rest)
    return bool(_IN_THIS_PROJECT.search(text) and (_ALWAYS.match(rest) or is_custom))


def _stated_rule(exchange: Exchange, statement: str) -> Evidence:
    terms = terms_in(_IN_THIS_PROJECT.sub("", statement))
    subjects = [tuple(sorted(set(terms)))]
    if len(terms) <= _MOST_TERMS_OF_A_SLOGAN:
        subjects += _pairs(terms)
    return _rule(exchange, Weight.SURE, statement, statement, subjects)


def _instructions(exchange: Exchange, sentence: str) -> Iterator[Evidence]:
    is_polite = re.search(r"(?i)\b(?:can|could) (?:you|we)\b", sentence)
    if sentence.endswith(("?", "？")) and not is_polite:
        return
    for clause in _CLAUSE_END.split(sentence):
        clause = _OPENING.sub("", clause.strip()).strip(" .!?:。")
        terms = terms_in(clause)
        if not 0 < len(terms) <= _MOST_TERMS_OF_A_CLAUSE:
            continue
        if subjects := _subjects(clause, terms):
            # What comes before it in the sentence is mostly about that day's task.
            quote = sentence[max(sentence.find(clause), 0) :]
            yield _rule(exchange, _weight(exchange, clause), clause, quote, subjects)


def _subjects(clause: str, terms: list[str]) -> list[tuple[str, ...]]:
    """What would make this the same instruction as another.

    "Commit the changes" is a request however often it comes. "Make small commits" says how.
    """
    is_always, is_forgotten = _ALWAYS.match(clause), _FORGOTTEN.search(clause)
    is_prohibition = _FORBIDS.match(clause)
    if not (is_always or is_forgotten or _INSISTS.match(clause) or _ORDER.match(clause)):
        return []
    chooses_a_tool = _USES.match(clause) and families.choice_in(families.plain(clause))
    if is_always or is_prohibition or chooses_a_tool:
        return _pairs(terms) or [tuple(terms)]
    subjects = [pair for pair in _pairs(terms) if len(WORKFLOW.intersection(pair)) == 1]
    if how := _HOW.search(clause):
        manner = _pairs(terms_in(clause[how.end() :]))
        subjects += [pair for pair in manner if not WORKFLOW.issuperset(pair)]
    if is_forgotten:
        subjects += [(name.lower(),) for name in _COMPANION.findall(clause)]
    return subjects


def _weight(exchange: Exchange, clause: str) -> Weight:
    # A session's first words are its task, and people often try a task again in a new session.
    is_the_task = exchange.is_first and clause in _CLAUSE_END.split(exchange.prompt[:400])[0]
    if _POINTS.search(clause) or (is_the_task and not _is_emphatic(clause)):
        return Weight.ECHO
    if not _ALWAYS.match(clause):
        return Weight.FAINT
    is_borne_out = _corrects_the_agent(exchange, clause) or _agent_took_it_as_a_rule(exchange)
    return Weight.SURE if is_borne_out else Weight.LIKELY


def _corrects_the_agent(exchange: Exchange, clause: str) -> bool:
    """It forbids for good what the agent has just done, or proposed."""
    terms = set(terms_in(clause))
    if not exchange.before or len(terms) < 2 or not _NEGATION.search(clause):
        return False
    was_stopped = isinstance(exchange.before.events[-1], events.Refused | events.Interrupted)
    return was_stopped or len(terms & set(terms_in(exchange.before.last_words))) >= 2


def _agent_took_it_as_a_rule(exchange: Exchange) -> bool:
    paths = (p for each in exchange.events if isinstance(each, events.Edit) for p in each.paths)
    first_and_last = exchange.messages[:1] + exchange.messages[-1:]
    return any(map(_AGENTS_NOTES.search, paths)) or any(map(_PROMISE.search, first_and_last))


def _rule(
    exchange: Exchange, weight: Weight, text: str, quote: str, subjects: list[tuple[str, ...]]
) -> Evidence:
    forbids = _NEGATION.search(families.plain(text)) is not None
    keys = [mark("rule", subject, forbids) for subject in dict.fromkeys(subjects)]
    overrules = [mark("rule", subject, not forbids) for subject in dict.fromkeys(subjects)]
    claims = list(keys)
    # Choosing one package manager or test runner takes back the choice of any other.
    for claim in claims_of(_IN_THIS_PROJECT.sub("", text)):
        if claim.subject.startswith("<"):
            members = families.family_of(claim.value).members.split("|")
            claims.append(mark(claim.subject, claim.value))
            overrules += [mark(claim.subject, each) for each in members if each != claim.value]
    title = clipped(text.strip(" .,:"), _LONGEST_TITLE)
    return Evidence(
        kind=Kind.RULE,
        weight=weight,
        event=exchange.first.id,
        at=exchange.first.at,
        title=capitalised(title),
        keys=tuple(keys),
        claims=tuple(claims),
        overrules=tuple(overrules),
        quote=quote,
        occasion=_occasion(text),
        is_emphatic=_is_emphatic(text),
    )


def _is_emphatic(text: str) -> bool:
    return any(cue.search(text) for cue in (_ALWAYS, _FORGOTTEN, _FORBIDS))


def _occasion(text: str) -> str:
    found = _OCCASION.search(_IN_THIS_PROJECT.sub("", text).strip(" .,"))
    occasion = (found[1] or found[2]) if found else ""
    terms = set(terms_in(occasion))
    return occasion if terms and terms.isdisjoint(_ROUTINE) else ""


def _pairs(terms: list[str]) -> list[tuple[str, ...]]:
    return [tuple(sorted(pair)) for pair in pairwise(terms) if pair[0] != pair[1]]
