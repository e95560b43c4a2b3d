"""Decides whether a command passed. Its exit code may be missing, or be that of a `| tail`."""

import json
import mmap
import re
from pathlib import Path

from ai_memory.sessions.commands.error_lines import failed_format, shows_success
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Outcome
from ai_memory_hooks.capture.shell import is_lookup, simple_commands

_INTERRUPTED_CODE = 130
_CANCELLED = re.compile(r"(?i)\A\s*command (?:was )?cancelled|\A\[Request interrupted")
_PIPE_ENDS = ("grep", "egrep", "rg", "diff", "test", "[")


def judge(command: str, output: str, exit_code: int | None, *, reported_failure: bool) -> Outcome:
    runs = invocations(command)
    if not runs:
        return Outcome.LOOKUP
    if exit_code == _INTERRUPTED_CODE or _CANCELLED.match(output):
        return Outcome.CANCELLED
    last = simple_commands(command)[-1]
    is_masked = (is_lookup(last) or last[0] == "tee") and re.search(r"[|;\n]", command)
    if (exit_code or reported_failure) and not (is_masked and last[0] in _PIPE_ENDS):
        return Outcome.FAILED
    is_certain = exit_code == 0 and not is_masked
    # A script that exits 0 may well print a traceback that it handled; a test run does not.
    known = failed_format(output)
    if known and (
        not is_certain or (any(run.is_check for run in runs) and not shows_success(output))
    ):
        return Outcome.FAILED
    # Silence is a pass for a check such as tsc, unless a filter or a file took its output.
    is_diverted = last[0] in _PIPE_ENDS or re.search(r"(?<!2)>", command)
    is_quiet_check = not output.strip() and runs[-1].is_check and not is_diverted
    return (
        Outcome.PASSED if is_certain or is_quiet_check or shows_success(output) else Outcome.UNKNOWN
    )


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
