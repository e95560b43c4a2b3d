"""What pipes and `echo` let through of a step's output and exit code."""

import re

from ai_memory.sessions.commands.steps import ShellStep, Words
from ai_memory_hooks.capture.shell import program_name

_KEEP_THE_END = ("tail", "tee", "cat", "out-string", "xcpretty", "xcbeautify")
_SEARCHERS = ("grep", "egrep", "rg", "select-string", "findstr")
_VIEWERS = ("cat", "sed", "head", "tail", "grep", "rg", "get-content")
_EXIT_CODE = re.compile(r"\$\?|\$\{\?\}|\$LASTEXITCODE")
_PIPED_EXIT_CODE = re.compile(r"\$\{PIPESTATUS\[0\]\}|\$\{?pipestatus\[1\]\}?")
_DEFAULT_HEAD = 10


def shows_end(step: ShellStep) -> bool:
    return all(_keeps_end(words) for words in step.filters)


def is_searched(step: ShellStep) -> bool:
    return any(program_name(words[0]) in _SEARCHERS for words in step.filters)


def would_show_failure(step: ShellStep, lines_shown: int, *, errors_come_first: bool) -> bool:
    """Whether a failure, had there been one, would have come through the step's pipes."""
    for words in step.filters:
        program, arguments = program_name(words[0]), " ".join(words[1:])
        if program == "head":
            number = re.search(r"\d{1,9}", arguments)
            limit = int(number[0]) if number else _DEFAULT_HEAD
            is_cut = "-c" in words or lines_shown >= limit
            if is_cut and not errors_come_first:
                return False
        elif program in _SEARCHERS:
            is_about_failure = re.search(r"(?i)fail", arguments) is not None
            # `grep FAIL` and `grep -v ok` let a failure through. Their opposites hide it.
            if is_about_failure == ("-v" in words):
                return False
        elif not _keeps_end(words):
            return False
    return True


def echoed_exit_code(step: ShellStep, steps: tuple[ShellStep, ...], output: str) -> int | None:
    """The step's own exit code, if `; echo "exit $?"` or `&& echo ok` gave it away."""
    following = steps[steps.index(step) + 1 + len(step.filters) :]
    if not following or following[0].program != "echo":
        return None
    said = " ".join(following[0].words[1:]).strip()
    variable = _PIPED_EXIT_CODE if step.filters else _EXIT_CODE
    if step.then == ";" and variable.search(said):
        before, after = map(re.escape, variable.split(said, maxsplit=1))
        codes = re.findall(rf"(?m)^{before}(\d{{1,3}}){after}$", output)
        return max(map(int, codes), default=None)
    if step.filters:
        return None  # `&&` then goes by the last command of the pipe.
    if _was_said(following[0], output):
        return {"&&": 0, "||": 1}.get(step.then)
    has_fallback = step.then == "&&" and following[0].then == "||" and len(following) > 1
    if has_fallback and _was_said(following[1], output):  # `&& echo ok || echo failed`
        return 1
    return None


def searched_for(step: ShellStep) -> list[str]:
    """Words that would have come through `2>&1 | grep`, had the step printed them."""
    searches = [words for words in step.filters if program_name(words[0]) in _SEARCHERS]
    others = [words for words in step.filters if words not in searches]
    if len(searches) != 1 or "2>&" not in step.typed:
        return []
    if not all(words[0] == "head" or _keeps_end(words) for words in others):
        return []
    *options, pattern = searches[0]
    if not set(options[1:]) <= {"-E", "-i", "-iE", "-Ei", "-e"}:
        return []
    return [word for word in pattern.strip("()").replace("\\|", "|").split("|") if word]


def shows_other_files(steps: tuple[ShellStep, ...]) -> bool:
    """Whether the output holds a file that the line did not write, whose errors are not its own."""
    written: set[str] = set()
    for step in steps:
        written.update(step.output_files)
    viewers = [step for step in steps if step.program in _VIEWERS and not step.is_fed]
    shown = [step for step in viewers if not step.output_files and not step.is_substituted]
    return any(written.isdisjoint(step.words) for step in shown)


def _was_said(step: ShellStep, output: str) -> bool:
    said = " ".join(step.words[1:]).strip()
    return step.program == "echo" and bool(said) and said in output.split("\n")


def _keeps_end(words: Words) -> bool:
    is_powershell_tail = "-last" in map(str.lower, words)
    return program_name(words[0]) in _KEEP_THE_END or is_powershell_tail
