"""How instructions are worded, whether they are said to last or given in passing."""

import re

OPENING = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|yep|no(?=,)|so|and|but|also|then|now|just|please|first|btw|oh"
    r"|by the way|one more thing(?: is)?|go ahead(?: and| with)?|maybe|actually|again|i think"
    r"|change of plans?|pls"
    r"|(?:can|could|would|will) (?:you|we)|let'?s|i (?:want|need|'d like) you to)\b[,:]? *"
    r"|(?:另外|对了|请)[，：,:]?)+"
)
IN_THIS_PROJECT = re.compile(
    r"(?i)\b(?:in|for|on) (?:this|our) (?:repo|repository|project|code ?base)\b"
    r"|(?:这个|本)(?:项目|仓库)"
)
ALWAYS = re.compile(
    r"(?i)^(?:(?:we|you) )?(?:(?:should|must|will) )?(?:always|never|(?:don'?t|do not) ever)\b"
    r"|^(?:we|you) (?:must|should) not\b|^(?:永远|始终|一律|绝不|禁止)"
)
INSISTS = re.compile(
    r"(?i)^(?:(?:we|you) )?(?:don'?t|do not|no|avoid|prefer|ensure|make sure|stop|must|only|use)\b"
    r"|^(?:不要|必须)"
)
VERB = (
    r"(?:add|ask|avoid|branch|build|bump|check ?out|clean|commit|complete|create|delete"
    r"|deploy|do|document|ensure|follow|format|give|include|initiate|install|keep"
    r"|launch|lint|make|mention|merge|open|pin|prefer|publish|pull|push|put|rebase|release"
    r"|remove|reply|run|sign|split|squash|start|stick|tag|test|update|use|wait|work|write)\b"
)
ORDER = re.compile(
    rf"(?i)(?:(?:we|you) (?:should|must|need to|have to) )?(?:also |always )?{VERB}|[一-鿿]"
)
# It points at something in this conversation, so it cannot be told to another.
POINTS = re.compile(
    r"(?i)\b(?:this|these|those|that(?! (?:the|we|you|all|every|each|no)\b)|it|them|here|above)\b"
    r"|\b(?:both|same)\b|[#v]\d|\d\.\d|https?:|这个|那个"
)
FOR_THE_MOMENT = re.compile(
    r"(?i)\b(?:for now|this time|today|tomorrow|right now|yet|at the moment)\b"
    r"|\b(?:for|in) this (?:one|task|pr|change|session)\b|这次|暂时"
)
