"""Picks the few lines of a command's output that say what went wrong."""

import re
from dataclasses import dataclass

MAX_LINES = 12
MAX_WIDTH = 240


@dataclass(frozen=True)
class Pick:
    pattern: str
    most: int
    then: str | None = None  # Keep the lines that follow while they match this...
    most_after: int = 0  # ...up to this many.
    from_end: bool = False


@dataclass(frozen=True)
class Format:
    runners: tuple[str, ...]
    failure: str  # A line that only a failed run prints.
    picks: tuple[Pick, ...]  # Most telling first.


_LIBRARY = r"(?!.*(?:node_modules|site-packages|dist-packages|node:|/lib/python|<frozen))"
_EXCEPTION = r"^(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Exit|Interrupt|Exist|Timeout)\b(?::|$)"

FORMATS = (
    Format(
        ("pytest", "tox", "nox"),
        r"^(?:FAILED|ERROR) \S+\.py|^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.* in \d",
        (
            Pick(r"^(?:FAILED|ERROR) \S", 4),
            Pick(r"^(?:=+ )?\d+ (?:failed|errors?|passed)\b.* in \d", 1, from_end=True),
            Pick(r"^E {2,7}[^\s+?-]", 4),
            Pick(rf"^{_LIBRARY}\S+\.py:\d+: (?:\w+$|in )", 3),
            Pick(r"^E +\S", 3),
        ),
    ),
    Format(
        ("jest", "vitest", "npm"),
        r"^\s*(?:Tests?|Test Files|Test Suites):?\s+[1-9]\d* failed|^\s*FAIL +\S+\.[cm]?[jt]sx?\b",
        (
            Pick(r"^\s*FAIL +\S", 3),
            Pick(r"^\s*● (?!Console)", 3),
            Pick(r"^\s*Tests:?\s+\d", 1, from_end=True),
            Pick(
                r"^\s*(?:\w*Error(?: \[\w+\])?: |Cannot find module|(?:Expected|Received)\b.*:)", 4
            ),
            Pick(rf"^\s*(?:at|❯) {_LIBRARY}.*:\d+:\d+\)?$", 2),
        ),
    ),
    Format(
        ("cargo", "rustc"),
        r"^error\[E\d+\]|^error: could not compile|^test result: FAILED|^thread '.*panicked at",
        (
            Pick(r"^error(?:\[E\d+\])?: (?!could not|test failed|aborting)", 4, r"\s+--> ", 1),
            Pick(r"^thread '.*panicked at", 2, r"(?!note:|stack backtrace)\s*\S", 3),
            Pick(r"^test result: FAILED|^error: could not compile", 1),
            Pick(r"^test .* FAILED$", 4),
            Pick(r"^\s+\|.*\^+ (?:expected|not found|no |value |cannot )", 2),
        ),
    ),
    Format(
        ("go",),
        r"^\s*--- FAIL: |^FAIL\s+\S+\s+(?:\d|\[|\(cached)|^\S+\.go:\d+:\d+: |^panic: ",
        (
            Pick(r"^\s*--- FAIL: ", 4, r"\s+(?!--- )\S", 2),
            Pick(r"^\S+\.go:\d+:\d+: ", 5),
            Pick(r"^panic: ", 1),
            Pick(r"^FAIL\s+\S", 2),
            Pick(r"^\s+(?!.*/(?:testing|runtime)/)\S+\.go:\d+\b", 2),
        ),
    ),
    Format(
        ("tsc", "npm"),
        r"\berror TS\d+: ",
        (Pick(r"^Found \d+ error", 1), Pick(r"\berror TS\d+: ", 6, r"  +[A-Z]", 1)),
    ),
    Format(
        ("python",),
        r"^Traceback \(most recent call last\):",
        (
            Pick(_EXCEPTION, 2, from_end=True),
            Pick(rf'^\s+File "{_LIBRARY}.*", line \d+', 2, r"    \s*[^\s^~]", 1, from_end=True),
            Pick(r"^(?:FAIL|ERROR): \w|^FAILED \(", 4),
            Pick(r"^(?!Traceback)\S", 1, from_end=True),
        ),
    ),
    Format(
        ("make", "npm", "mypy", "ruff", "eslint", "gcc"),
        r"^make(?:\[\d+\])?: \*\*\* |^npm (?:ERR!|error) |^\S+:\d+(?::\d+)?: (?:fatal )?error: "
        r"|^Found [1-9]\d* errors?\b(?!.* 0 remaining)|^✖ \d+ problems? \([1-9]"
        r"|: command not found$|^\s*[1-9]\d* (?:failed|failing)$",
        (),
    ),
)
_ANY_ERROR = (
    Pick(r"(?i)(?<![\w/.-])(?:\w*error|fatal|fail(?:ed|ure)?|panic|\w*exception)(?![\w/.-]\w)", 5),
    Pick(r"^\S+:\d+(?::\d+)?: (?!warning|note)", 4),
    Pick(r"\S", 3, from_end=True),
)
_SUCCESS = re.compile(
    r"(?m)\b[1-9]\d* passed\b|^test result: ok|^ok\s+\S|^OK\b|^PASS\b|^\s+Finished "
    r"|^All checks passed|^Success: |\bFound 0 errors"
)
_SOME_FAILED = re.compile(r"\b[1-9]\d* (?:failed|failing)\b")
_LOCATION = re.compile(
    r'File "([^"]+)", line (\d+)|((?:[A-Za-z]:)?[\w./\\@~+-]+\.[A-Za-z]{1,5})[:(](\d+)'
)


def failed_format(output: str) -> Format | None:
    """The tool whose failure this output shows, whatever the exit code was."""
    lines = _lines(output)
    return next((f for f in FORMATS if any(re.search(f.failure, line) for line in lines)), None)


def shows_success(output: str) -> bool:
    return _SUCCESS.search(output) is not None and not _SOME_FAILED.search(output)


def pick_error_lines(output: str) -> tuple[str, ...]:
    lines = _lines(output)
    known = failed_format(output)
    chosen: dict[str, int] = {}
    for pick in (known and known.picks) or _ANY_ERROR:
        for group in _matches(pick, lines, chosen):
            if len(chosen) + len(group) <= MAX_LINES:
                chosen |= {lines[number]: number for number in group}
    return tuple(_tidy(line) for line in sorted(chosen, key=chosen.__getitem__))


def locations_in(errors: tuple[str, ...]) -> list[tuple[str, int]]:
    """Each file and line that the errors point to."""
    found = (match for line in errors for match in _LOCATION.finditer(line))
    return list(dict.fromkeys((m[1] or m[3], int((m[2] or m[4])[:9])) for m in found))


def _matches(pick: Pick, lines: list[str], chosen: dict[str, int]) -> list[list[int]]:
    numbers = range(len(lines))
    groups: dict[str, list[int]] = {}
    for number in reversed(numbers) if pick.from_end else numbers:
        if len(groups) < pick.most and re.search(pick.pattern, lines[number]):
            group = [number]
            for after in numbers[number + 1 : number + 1 + pick.most_after]:
                if not (pick.then and re.match(pick.then, lines[after])):
                    break
                group.append(after)
            if pick.from_end or lines[number] not in chosen:
                groups.setdefault(lines[number], group)
    return list(groups.values())


def _lines(output: str) -> list[str]:
    # A progress bar redraws its line after a carriage return; only the last drawing counts.
    return [line.rstrip().rpartition("\r")[2][: MAX_WIDTH * 2] for line in output.split("\n")]


def _tidy(line: str) -> str:
    line = re.sub(r"^=+ (.*?) =+$", r"\1", line).strip()
    return line if len(line) <= MAX_WIDTH else line[: MAX_WIDTH - 1] + "…"
