"""What the user chose, why, and what was turned down for it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ai_memory.sessions import events
from ai_memory.upkeep import families
from ai_memory.upkeep.knowledge.evidence import Evidence, Stance, Weight
from ai_memory.upkeep.knowledge.exchange import Exchange, commit_about, commits_in, edited_in
from ai_memory.upkeep.knowledge.likeness import scope_of
from ai_memory.upkeep.knowledge.own_words import sentences_in
from ai_memory.upkeep.knowledge.passages import capitalised, clipped, excerpt, passages_in
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.words import WORKFLOW, names_in, subject_terms_in, terms_in
from ai_memory.upkeep.opaque_ids import mark

_LONGEST_TITLE = 90
_LONGEST_QUOTE = 340
_LONGEST_REASON = 520
_MOST_FILES = 4
# A choice is often talked through for a turn or two before it is built.
_TURNS_TO_BUILD = 2
_TYPED_SHARE = 0.8
_OPENING_CHARACTERS = 120
_FEWEST_TERMS_OF_A_CASE = 4

_WILL = r"(?:let'?s|we(?:'ll| will| should)|i(?:'d| would|'ll| will)(?: like to)?|i want to)"
_CHOOSES = re.compile(
    rf"(?i)\b(?:{_WILL}(?: still| just| rather)? (?:switch|use|stick|keep|go (?:with|for|back)"
    r"|migrate|move to|drop|rename|stay|replace|standardi[sz]e|call it)"
    r"|(?:i|we)(?:'ve| have)? (?:switched|decided|chose|settled|went with)"
    r"|we(?:'re| are) (?:switching|moving|migrating|going|sticking|staying) (?:to|with|from)"
    r"|i(?:'d| would)? (?:suggest|rather|prefer)"
    r"|i (?:don't|do not) want(?! (?:you|to|that|this|it)\b)"
    r"|i want (?!you|to\b|an? |it\b|both)(?:\S+ ){1,3}to"
    r"|(?:i think|i am thinking) we should (?:make|keep)"
    r"|we (?:won't|will not|are not going to|aren't going to|don't need to) (?:use|support|have)"
    r"|(?:i don't think we|we don't) need (?!to\b)"
    r"|^(?:(?:yes|yeah|ok(?:ay)?|no|then),? )*(?:go with|stick (?:to|with)|switch to|retain"
    r"|keep(?! going)|option [a-d1-4]"
    r"|(?:use|drop)(?= .*\b(?:because|since|so that|instead of|rather than|not)\b))"
    r")\b|(?:决定|改用|换成|就用|选择)"
)
# Before a choice, these make it somebody else's, or one that was only imagined.
_DISOWNS = re.compile(r"(?i)\b(?:said|says?|thinks|wants|suggested|suppose|whether|(?:if|had) $)")
_MUSES = re.compile(r"(?i)\b(?:i think|thinking|maybe|wonder|suggest|rather|perhaps)\b|\?$")
_INSISTS = re.compile(r"(?i)^(?:no|but)\b|\b(?:still|anyway|regardless)\b")
_COMES_ROUND = re.compile(
    r"(?i)\b(?:you['’]re (?:\w+ )?right|agreed|i agree|makes (?:\w+ )?sense|sounds reasonable"
    r"|(?:good|great|fair) (?:call|point|decisions?)|fair enough|(?:concern|point) is valid)\b"
    r"|^Correct\b"
)
_AGENT_CHOSE = re.compile(
    r"(?i)\b(?:(?:i|we) (?:went with|chose|picked|opted (?:for|to)|decided|deliberately)"
    r"|(?:design )?decision:)"
)
_REASON = re.compile(
    r"(?i)\b(?:because|bc|since|so that|so (?:it|we|they|there)|otherwise|given|as (?:it|they|we)"
    r"|that way|this (?:will|would|means)|the (?:reason|idea|goal)|avoids?|which (?:is|means))\b"
    r"|, so (?:let'?s|we|i)\b|因为|由于|这样"
)
_WEIGHS = re.compile(
    r"(?i)\b(?:cleaner|simpler|safer|faster|cheaper|convention|idiomatic|trade-?off|downside|risk"
    r"|benefit|drawback|misleading|overhead|conflicts?|breaks?|better|worse|gives you|recommend"
    r"|easier|would (?:double|cost|mean|need))\w*"
)
_TURNED_DOWN = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|(?:switch\w*|mov\w+|migrat\w+|away) from|replace"
    r"|(?:don't|do not) want|(?:not|no longer|won't) use|drop)|, not) "
    r"((?:(?!(?:because|since|to|with|and|but|for|in|as|so|at)\b)[^\s,;()]*[^\s,;().] ?){1,4})"
)
_INSTEAD = re.compile(
    r"(?i)\b(?:instead of|rather than|(?:chose|picked) [^,;()]{2,40}? over) "
    r"((?:(?! because| since| so )[^,;()]){3,60})"
)
_BECAUSE = re.compile(r"(?i)\b(?:because|since|so that|otherwise)\b")
_OPENING = re.compile(
    r"(?i)^(?:(?:yes|yeah|ok(?:ay)?|no|then|so|but|and|i think|i am thinking|let'?s|we should"
    r"|i(?:'d| would) like to|i'd|still|rather(?: we)?)\b,? *)+"
)
_OPTION = re.compile(r"(?i)\b(?:option|approach) ([a-d1-4])\b")
_FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|this time|today|temporar\w+|for the moment|later|first)\b|暂时"
)


def decisions_in(exchange: Exchange) -> Iterator[Evidence]:
    before = exchange.before.last_words if exchange.before else ""
    sentences = sentences_in(exchange.prompt, before)
    choices = (
        _chosen(exchange, sentences, number)
        for number, sentence in enumerate(sentences)
        if _CHOOSES.search(sentence) and not _FOR_THE_MOMENT.search(sentence)
    )
    if decision := next(filter(None, choices), None) or _argued(exchange, sentences):
        yield decision
    for event in exchange.events:
        if isinstance(event, events.Committed):
            yield from _committed(event)
        elif isinstance(event, events.Answered):
            yield from _answered(event)
    yield from _agents_own(exchange)


def _chosen(exchange: Exchange, sentences: list[str], number: int) -> Evidence | None:
    choice = sentences[number]
    cue = _CHOOSES.search(choice)
    assert cue
    if _DISOWNS.search(choice[: cue.start()]):
        return None
    if choice.endswith("?") and not _REASON.search(" ".join(sentences[number:])):
        return None
    quote = _with_its_reasons(sentences, number)
    # "Option B" and "then keep it" get their meaning from the turn before.
    meant = _option_named(exchange, choice) or _question_answered(exchange, choice[cue.end() :])
    if not (subject := subject_terms_in(_title(meant or choice))):
        return None
    reason = _agents_reason(exchange, subject, subject_terms_in(quote))
    has_own_reason = any(cue.search(quote) for cue in (_REASON, _WEIGHS))
    if not has_own_reason and not reason:
        return None
    built = _built(exchange)
    is_settled = bool(built) or not _MUSES.search(choice)
    is_bare_pick = bool(_OPTION.search(choice)) and not has_own_reason
    rejected = _TURNED_DOWN.search(quote)
    commits = commits_in(exchange.events)
    if len(commits) != 1 or exchange.prompt.count("?"):
        commits = commit_about(built, _title(meant or choice))
    found = Evidence(
        kind=Kind.DECISION,
        weight=Weight.SURE if is_settled and not is_bare_pick else Weight.LIKELY,
        event=exchange.first.id,
        at=exchange.first.at,
        title=_title(meant or choice),
        keys=(mark("decision", sorted(subject)),),
        quote=quote,
        reason=reason,
        rejected=rejected[1].strip(" .") if rejected else "",
        # What a later turn changed may be about something else.
        files=_few(edited_in(built if commits else exchange.events)),
        commits=commits,
    )
    return _with_claims(found, choice)


def _argued(exchange: Exchange, sentences: list[str]) -> Evidence | None:
    """The user made a case, the agent came round to it, and the work went on from there."""
    if not exchange.before or not exchange.messages or not (built := _built(exchange)):
        return None
    is_all_typed = sum(map(len, sentences)) > len(exchange.prompt) * _TYPED_SHARE
    openings = (message[:_OPENING_CHARACTERS] for message in exchange.messages[:2])
    if not is_all_typed or not any(map(_COMES_ROUND.search, openings)):
        return None
    number = max(range(len(sentences)), key=lambda n: len(subject_terms_in(sentences[n][:120])))
    subject = subject_terms_in(sentences[number])
    quote = _with_its_reasons(sentences, number)
    reason = _agents_reason(exchange, subject, subject_terms_in(quote))
    if len(subject) < _FEWEST_TERMS_OF_A_CASE or not reason or _FOR_THE_MOMENT.search(quote):
        return None
    commits = commit_about(built, reason)
    return Evidence(
        kind=Kind.DECISION,
        weight=Weight.SURE if commits else Weight.LIKELY,
        event=exchange.first.id,
        at=exchange.first.at,
        title=_title(commits[0][1] if commits else sentences[number]),
        keys=(mark("decision", sorted(subject)),),
        quote=quote,
        reason=reason,
        files=_few(edited_in(exchange.events)),
        commits=commits,
    )


def _question_answered(exchange: Exchange, chosen: str) -> str:
    if not exchange.before or not re.match(r" (?:it|that|them)\b", chosen):
        return ""
    question = "".join(sentences_in(exchange.before.prompt)[-1:])
    asked = re.match(r"(?i)why (?:do we |did we |are we )?(?!not)(.+)\?", question)
    return asked[1] if asked else ""


def _with_its_reasons(sentences: list[str], number: int) -> str:
    quote = sentences[number]
    for following in sentences[number + 1 :]:
        if len(quote) + len(following) > _LONGEST_QUOTE:
            break
        quote += f" {following}" if quote[-1] in ".!?:" else f". {following}"
    return clipped(quote, _LONGEST_QUOTE)


def _option_named(exchange: Exchange, choice: str) -> str:
    """The agent's words for the option that the user names by its letter."""
    if not exchange.before or not (named := _OPTION.search(choice)):
        return ""
    offered = rf"(?im)^[\s#*-]*(?:option|approach) {named[1]}\b[\s*:.)—–-]*(.+)"
    found = re.search(offered, exchange.before.last_words)
    return found[1].replace("**", "") if found else ""


def _agents_reason(exchange: Exchange, subject: set[str], topic: set[str]) -> str:
    """The passage, just before or after the choice, that argues most about its subject."""
    # A user who insists has just turned down the agent's case, so that is not the reason.
    is_heeded = exchange.before and not _INSISTS.search(exchange.prompt[:_OPENING_CHARACTERS])
    messages = [exchange.before.last_words] if exchange.before and is_heeded else []
    messages += exchange.messages[:1] + exchange.messages[-1:]
    best, best_score = "", 0.0
    for message in messages:
        passages = passages_in(message)
        for number in range(len(passages)):
            text = excerpt(" ".join(passages[number : number + 3]), _LONGEST_REASON)
            terms = set(terms_in(text))
            arguments = len(_REASON.findall(text)) + len(_WEIGHS.findall(text))
            if arguments and len(terms & subject) >= min(len(subject) - 1, 2) and terms & subject:
                score = len(terms & subject) + len(terms & topic) / 2 + min(arguments, 3)
                if score > best_score:
                    best, best_score = text, score
    return best


def _built(exchange: Exchange) -> list[events.Event]:
    """The first turn from here on that changed something."""
    for each in exchange.with_next(_TURNS_TO_BUILD):
        if edited_in(each.events) or commits_in(each.events):
            return each.events
    return []


def _committed(commit: events.Committed) -> Iterator[Evidence]:
    """Most messages give some reason, which `why` shows. Few say what was turned down."""
    subject, _, body = commit.message.partition("\n")
    for passage in passages_in(body):
        if (rejected := _INSTEAD.search(passage)) and _BECAUSE.search(passage):
            found = Evidence(
                kind=Kind.DECISION,
                weight=Weight.SURE,
                event=commit.id,
                at=commit.at,
                title=_title(subject),
                keys=(mark("decision", subject),),  # An amended commit keeps its subject.
                reason=excerpt(passage, _LONGEST_REASON),
                rejected=rejected[1],
                files=_few(commit.files),
                commits=commits_in([commit]),
            )
            yield _with_claims(found, subject)
            return


def _answered(answered: events.Answered) -> Iterator[Evidence]:
    """A pick from a list comes with no reason."""
    for each in answered.answers:
        answer = each.answer.replace("(Recommended)", "").strip()
        if len(subject_terms_in(answer)) > 1 and not _FOR_THE_MOMENT.search(answer):
            yield Evidence(
                kind=Kind.DECISION,
                weight=Weight.LIKELY,
                event=answered.id,
                at=answered.at,
                title=_title(answer),
                keys=(mark("decision", each.question, answer),),
                quote=clipped(f"{each.question} {answer}", _LONGEST_QUOTE),
            )


def _agents_own(exchange: Exchange) -> Iterator[Evidence]:
    """What the agent says that it chose in work that it has just done."""
    if not (files := edited_in(exchange.events)):
        return
    for passage in passages_in(exchange.last_words):
        if not (cue := _AGENT_CHOSE.search(passage)):
            continue
        reason = excerpt(passage, _LONGEST_QUOTE, start=cue.start())
        rejected = _INSTEAD.search(reason)
        if _BECAUSE.search(reason) or rejected:
            is_argued = rejected and _REASON.search(reason)
            found = Evidence(
                kind=Kind.DECISION,
                weight=Weight.SURE if is_argued else Weight.LIKELY,
                event=exchange.first.id,
                at=exchange.events[-1].at,
                title=_title(reason),
                keys=(mark("decision", sorted(subject_terms_in(_title(reason)))),),
                reason=reason,
                rejected=rejected[1] if rejected else "",
                files=_few(files),
                commits=commits_in(exchange.events)[:1],
            )
            yield _with_claims(found, found.title)
            return


def _with_claims(decision: Evidence, choice: str) -> Evidence:
    """Only names count, since two decisions may well share a common word."""
    stated = _TURNED_DOWN.sub(" ", choice)
    chosen = _options_in(stated, after=_CHOOSES)
    turned_down = _options_in(decision.rejected) - chosen
    if member := families.choice_in(families.plain(stated)):
        chosen.add(member[1])
        if re.search(r"(?i)\b(?:switch|migrat|mov|back)", choice):
            turned_down |= set(member[0].members.split("|")) - {member[1]}
    claims = tuple(mark("choice", each) for each in sorted(chosen))
    overrules = tuple(mark("choice", each) for each in sorted(turned_down))
    scope = scope_of(choice, chosen | turned_down)
    return replace(decision, claims=claims, overrules=overrules, stance=Stance.CHOOSES, scope=scope)


def _options_in(text: str, after: re.Pattern[str] | None = None) -> set[str]:
    """The first thing that it names."""
    cue = after.search(text) if after else None
    for word in re.findall(r"[\w@./+-]*\w", text[cue.end() if cue else 0 :]):
        if names_in(word) or set(terms_in(word)) - WORKFLOW:
            return {word.lower()}
    return set()


def _title(text: str) -> str:
    text = re.sub(r"^[a-z]\w+(?:\(.*?\))?!?: ", "", text)  # A commit's type or area.
    cue = _CHOOSES.search(text)
    clause_start = max(text.rfind(", ", 0, cue.start()), 0) if cue else 0
    statement = _OPENING.sub("", text[clause_start:].lstrip(", "))
    statement = re.split(
        r"(?i),? (?:because|since|so that|as it|but)\b|[.;?] | \(| [—–] ", statement
    )[0]
    return clipped(capitalised(statement.strip(" .,:")), _LONGEST_TITLE)


def _few(files: tuple[str, ...]) -> tuple[str, ...]:
    """A change to many files says little about any one of them."""
    return files if len(files) <= _MOST_FILES else ()
