"""What makes two errors the same one. An error that could have any cause has no signature."""

import re
from collections.abc import Iterable

_MOST_SIGNATURES = 3
_FEWEST_WORDS = 5

_FAILED_TEST = re.compile(r"(?:FAILED|ERROR) (\S+::\S+)(?: - (.*))?|\s*--- FAIL: (\S+)")
_LOCATION = r"(?:[A-Za-z]:)?[\w./\\@~+-]+\.\w{1,5}(?::\d+(?::\d+)?|\(\d+,\d+\))"
_LEADER = re.compile(rf"^(?:E\s+|{_LOCATION}(?::| -)\s*|[\d:TZ.,/ \[\]-]{{8,}})+")
_SPEAKS_OF_ERROR = re.compile(
    r"(?i)error|exception|fatal|panic|failed|cannot|undefined|not found|^(?:\w+\.)+(?-i:[A-Z])\w+: "
)
# Totals, frames and source lines, and tools that only pass on another's failure.
_NO_MESSAGE = re.compile(
    r"(?i)^(?:File \"|at |❯|Traceback|-->|\||make(?:\[\d+\])?: |Found \d"
    r"|Tests?(?: Files| Suites)?:? "
    r"|test result|test .* FAILED|FAIL(?:ED)?\b|thread '|raise |throw |return |✖|\d+ \w+(?:,| in ))"
    r"|could not compile|aborting due|see above|complete log|ELIFECYCLE|went wrong|try again"
    r"|exit(?:ed)?(?: with)?(?: \w+)? (?:code|status)|status code|command failed|test(?:s)? failed"
)
_VARYING = (
    (re.compile(r"\s*\((?:[A-Za-z]:\\|/)[^()]*\)$"), ""),
    (re.compile(r"(?<![\w.@/:-])(?:[A-Za-z]:\\|/)(?:[\w.@+-]+[/\\])+"), ""),
    (re.compile(r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){3,}[0-9a-f]*"), "#"),
    (re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d+(?:\.\d+)? ?m?s\b"), "#"),
    (re.compile(r"\b(line|column|char|pid|position) \d+"), r"\1 #"),
)
# Everyday slips. They are the same error again only in the same test.
_COMMONPLACE = re.compile(
    r"(?i)^(?:assert|expect)|AssertionError|invalid syntax|IndentationError|NoneType"
    r"|unexpected (?:token|eof|indent|end)|properties of (?:undefined|null)|out of (?:range|bounds)"
    r"|mismatched types|nil pointer|NullPointer|unsupported operand|recursion depth|by zero"
    r"|call stack size|Expecting value|is not (?:callable|iterable|subscriptable)|timed? ?out"
    r"|is missing a|never (?:used|read|closed)|not used|unused|\.to[A-Z]\w+\(expected\)"
    r"|Type '\w{1,7}' is not assignable to (?:parameter of )?type '(?-i:[a-z])+'"
    r"|(?:NameError: name '|ReferenceError: |undefined: )(?-i:[a-z]){1,6}\b(?![._])"
)
_KIND = re.compile(r"(?i)^(?:[\w.]*(?:error|exception)(?: ?\[\w+\]| TS\d+)?|fatal|panic)\b:? *")
_PARTICULAR = re.compile(
    r"['\"`][^'\"`]{4,}['\"`]|[a-z][_.][a-z]|[a-z][A-Z]|[A-Z]{2}_[A-Z]|\bE[A-Z]{5,}\b"
    r"|(?:module|named) ['\"`]\S|[\u3400-\u9fff]{6}"
)
_PLAIN_KEY = re.compile(r"KeyError: '[a-z]{1,8}'$")


def signatures(errors: Iterable[str]) -> list[str]:
    """The error lines that are specific enough to know again, without what varies between runs."""
    alone, in_test, go_test = [], [], ""
    for line in errors:
        test, go_test, message = go_test, "", line
        if failed := _FAILED_TEST.match(line):
            test, message, go_test = failed[1], failed[2] or "", failed[3] or ""
        was_located = bool(re.match(_LOCATION, message))
        message = _steady(message)
        if not message or _NO_MESSAGE.search(message) or message.endswith(("...", "…")):
            continue
        is_error = _SPEAKS_OF_ERROR.search(message) or (was_located and not test)
        if is_error and _is_telling(message):
            alone.append(message)
        elif test and _KIND.sub("", message) not in ("", "assert False", "assert None"):
            in_test.append(f"{test}: {message}")
    return list(dict.fromkeys([*alone, *in_test]))[:_MOST_SIGNATURES]


def _steady(line: str) -> str:
    line = _LEADER.sub("", line.strip())
    for pattern, replacement in _VARYING:
        line = pattern.sub(replacement, line)
    return " ".join(line.split())


def _is_telling(message: str) -> bool:
    if _COMMONPLACE.search(message) or _PLAIN_KEY.match(message):
        return False
    detail = _KIND.sub("", message)
    is_named = _PARTICULAR.search(detail) and not detail.endswith(("Error", "Exception"))
    return bool(is_named) or len(re.findall(r"[^\W\d]{3,}", detail)) >= _FEWEST_WORDS
