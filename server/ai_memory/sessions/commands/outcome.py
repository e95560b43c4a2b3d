"""Decides whether a command passed. Its exit code may be missing, or be that of a `| tail`."""

import json
import mmap
import re
from pathlib import Path

from ai_memory.sessions.commands import pipes
from ai_memory.sessions.commands.false_starts import MISTAKE
from ai_memory.sessions.commands.formats.output_format import OutputFormat
from ai_memory.sessions.commands.invocation import Invocation, invocations
from ai_memory.sessions.commands.runners import Purpose
from ai_memory.sessions.commands.signs import Output
from ai_memory.sessions.commands.steps import ShellStep, steps_of
from ai_memory.sessions.events import Outcome

_INTERRUPTED_CODE = 130
_STOPPED_CODES = (124, 137, 143)  # By `timeout` or `kill`, which is how a server's run ends.
_CANCELLED = re.compile(
    r"(?i)\A\s*(?:command (?:was )?cancelled|\[Request interrupted|The user doesn't want to"
    r"|<tool_use_error>)|^Command aborted\s*\Z",
    re.MULTILINE,
)
# The agent stopped waiting, and some then report the call as a success.
_NOT_WAITED_FOR = re.compile(
    r"(?im)^(?:command|process) (?:is )?(?:running in|moved to) (?:the )?background"
    r"|^process running with session id|^command (?:timed out|was automatically cancelled)"
    r"|^\w+ tool terminated command after"
)
_EXIT_1_MEANS_NO = ("grep", "egrep", "rg", "diff", "cmp", "test", "[", "[[", "which", "lsof")
_TROUBLE = r"(?i)\b(?:errors?|fail\w*|fatal|cannot|denied|killed)\b"
_TESTS = (Purpose.TEST, Purpose.BROWSER_TEST)
_PRINT_ONLY_ERRORS = ("go build", "go vet", "tsc", "flake8", "staticcheck", "shellcheck")
_REPORT_FAILURE_LAST = ("make", "ninja", "pnpm", "mise", "just", "mvn", "mvnw", "gradle", "gradlew")
# A task runner names each command before it starts it.
_ANNOUNCEMENT = re.compile(r"[>$] \S.*|\S+ \S+\$ .*|Done(?: in .*)?|Finished in .*")


def judge(command: str, output: str, exit_code: int | None, *, reported_failure: bool) -> Outcome:
    runs = invocations(command)
    if not runs:
        return Outcome.LOOKUP
    if exit_code == _INTERRUPTED_CODE or _CANCELLED.search(output):
        return Outcome.CANCELLED

    steps, printed = steps_of(command), Output(output)
    checks = [run for run in runs if run.is_check]
    has_line_failed = bool(exit_code) or reported_failure
    if not has_line_failed and _NOT_WAITED_FOR.search(output):
        return Outcome.FAILED if printed.has_red_verdict else Outcome.UNKNOWN
    if exit_code in _STOPPED_CODES and not checks and not printed.red_formats:
        return Outcome.UNKNOWN
    if has_line_failed:
        if not _is_exit_of_lookup(steps, printed):
            return Outcome.FAILED
        if not printed.text:
            return Outcome.UNKNOWN

    # The runs whose own exit code is hidden, so that only the output can speak for them.
    unproven = []
    for run in checks or runs:
        code = _own_exit_code(run.step, steps, printed, exit_code)
        if code is None:
            unproven.append(run)
        elif code != 0:
            return Outcome.FAILED
    if not unproven and pipes.shows_other_files(steps):
        printed = Output("")  # What `pytest && cat old.log` shows is not the check's.
    if checks:
        return _judge_checks(checks, unproven, printed)
    return _judge_others(runs, unproven, steps, printed)


def _own_exit_code(
    step: ShellStep, steps: tuple[ShellStep, ...], printed: Output, line_code: int | None
) -> int | None:
    echoed = pipes.echoed_exit_code(step, steps, printed.text)
    if echoed is not None:
        return echoed
    if line_code == 0 and step.ends_line_if_failed:
        return 0
    return None


def _is_exit_of_lookup(steps: tuple[ShellStep, ...], printed: Output) -> bool:
    """In `make && grep x log`, a failure may only mean that nothing matched."""
    last = steps[-1]
    if not last.is_lookup or printed.mentions(r"(?i)\bcd:.*no such file"):
        return False
    if printed.mentions(rf"^{re.escape(last.program)}: "):
        return True
    earlier = [step for step in steps[:-1] if not step.is_lookup]
    could_be_earlier = any(step.ends_line_if_failed for step in earlier)
    if last.program in _EXIT_1_MEANS_NO:
        return not (could_be_earlier and printed.mentions(_TROUBLE))
    # Nothing fails `tail` or `echo`, so the shell must have passed on another's code.
    return not (could_be_earlier or last.is_fed or last.program in ("echo", "exit", "false"))


def _judge_checks(checks: list[Invocation], unproven: list[Invocation], printed: Output) -> Outcome:
    is_green = bool(printed.green_formats(with_parts=True))
    if printed.has_red_verdict:
        return Outcome.FAILED
    # It takes both an exit code of 0 and a green sign to outweigh a diagnostic.
    if printed.has_errors and (unproven or not is_green):
        return Outcome.FAILED
    if unproven:
        # Only hints are left, which count where nothing speaks against them.
        if printed.red_formats and not is_green:
            is_lenient = all(map(_tolerates_warnings, unproven))
            return Outcome.UNKNOWN if is_lenient else Outcome.FAILED
        # A passing test may log an error, but one after the verdict may be a crash.
        if Output(printed.last_line).red_formats:
            return Outcome.UNKNOWN
    if printed.ran_no_tests and any(run.purpose is not Purpose.BUILD for run in checks):
        return Outcome.UNKNOWN
    if all(_shows_pass(run, printed, is_alone=len(checks) == 1) for run in unproven):
        return Outcome.PASSED
    return Outcome.UNKNOWN


def _tolerates_warnings(run: Invocation) -> bool:
    return any(option.startswith("--no-fatal-") for option in run.options)


def _shows_pass(run: Invocation, printed: Output, *, is_alone: bool) -> bool:
    """Whether the output alone shows that this check passed."""
    if run.step.then == "&":
        return False  # It may still be running.
    shows_failures = pipes.would_show_failure(
        run.step, len(printed.lines), errors_come_first=run.runner in _PRINT_ONLY_ERRORS
    )
    # One package's pass counts only if another's failure would have been seen.
    greens = printed.green_formats(with_parts=shows_failures)
    if any(_speaks_for(green, run, is_alone=is_alone) for green in greens):
        return True
    if not shows_failures or run.step.is_output_diverted or pipes.is_searched(run.step):
        return False
    return _is_silence_a_pass(run, printed, has_another_passed=bool(greens) and not is_alone)


def _is_silence_a_pass(run: Invocation, printed: Output, *, has_another_passed: bool) -> bool:
    """For a check that gave no verdict, and whose errors would have been seen."""
    is_test = run.purpose in _TESTS
    if is_test and printed.text:
        return False  # A test runner that prints anything also says that it passed.
    if _always_reports_failure(run.step):
        return not printed.mentions(_TROUBLE) and not printed.mentions(MISTAKE)
    if is_test:
        return not run.step.filters
    # Compilers and linters say nothing when all is well.
    if not printed.text or _ANNOUNCEMENT.fullmatch(printed.last_line):
        return not printed.mentions(_TROUBLE)
    # In `tsc; vitest`, all that was printed may be the other check's.
    is_troubled = printed.red_formats or printed.mentions(MISTAKE) or printed.shows_obstacle
    return has_another_passed and not is_troubled


def _always_reports_failure(step: ShellStep) -> bool:
    """Whether the output would have ended in a line such as `make: *** Error 1`."""
    is_silenced = step.program == "pnpm" and not {"-s", "--silent"}.isdisjoint(step.words)
    is_seen = bool(step.filters) and pipes.shows_end(step)
    return step.program in _REPORT_FAILURE_LAST and is_seen and not is_silenced


def _speaks_for(green: OutputFormat, run: Invocation, *, is_alone: bool) -> bool:
    """Whether a green sign is this check's, and not that of another step on its line."""
    if green.runners == "git":
        return False
    if run.prints(green):
        # That the tests were built does not show that they passed.
        return not (green.purpose is Purpose.BUILD and run.purpose is Purpose.TEST)
    if green.purpose in (None, run.purpose):
        return is_alone or run.is_task
    if run.purpose in _TESTS:
        return is_alone and green.purpose in _TESTS
    # A task such as `make check` may run anything, so its last word counts.
    return run.is_task and pipes.shows_end(run.step)


def _judge_others(
    runs: tuple[Invocation, ...],
    unproven: list[Invocation],
    steps: tuple[ShellStep, ...],
    printed: Output,
) -> Outcome:
    # A script that exits 0 may well print a traceback that it handled.
    if runs[-1] not in unproven:
        return Outcome.PASSED
    if printed.red_formats:
        return Outcome.UNKNOWN if pipes.shows_other_files(steps) else Outcome.FAILED
    for green in printed.green_formats(with_parts=False):
        # In `terraform init && terraform apply | head`, the first one's success says too little.
        is_an_earlier_runs = any(run.prints(green) for run in runs[:-1])
        if runs[-1].prints(green) or not is_an_earlier_runs:
            return Outcome.PASSED
    return Outcome.UNKNOWN


def exit_code_in_transcript(transcript: str, call: str) -> int | None:
    """Codex's hooks leave the exit code out, but its transcript has it by the time they run."""
    if not call or not Path(transcript).is_file():
        return None
    try:
        with (
            open(transcript, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            end = len(data)
            while (found := data.rfind(call.encode(), 0, end)) >= 0:
                end = data.rfind(b"\n", 0, found) + 1
                data.seek(end)
                if (code := _exit_code_of(data.readline(), call)) is not None:
                    return code
    except (OSError, ValueError):
        pass
    return None


def _exit_code_of(line: bytes, call: str) -> int | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    match record:
        case {"payload": {"item": {"id": found, "exit_code": int(code)}}} if found == call:
            return code
    return None
