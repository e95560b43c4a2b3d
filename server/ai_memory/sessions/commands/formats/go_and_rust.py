"""What the tools of Go and Rust print."""

from ai_memory.sessions.commands.formats.output_format import SOME, TEXT, OutputFormat, Pick
from ai_memory.sessions.commands.runners import Purpose

FORMATS = (
    OutputFormat(
        runners="golangci-lint run",
        purpose=Purpose.LINT,
        failed=rf"{SOME} issues?:$",
        error=r"\S+\.go:\d+(?::\d+)?: .* \([a-z]+\d*\)$|level=error msg=",
        passed=r"0 issues\.",
        picks=(
            Pick(r"^\d+ issues?:$", 1),
            Pick(r"^\S+\.go:\d+(?::\d+)?: |^level=error", 6),
            Pick(r"^\* \w+: \d+$", 4),
        ),
    ),
    OutputFormat(
        runners="go build,go test,go vet,go run",
        purpose=Purpose.BUILD,
        error=r"(?:vet: )?\S+\.go:\d+:\d+: |.*import cycle not allowed",
        picks=(
            Pick(r"^(?:vet: )?\S+\.go:\d+:\d+: ", 5, r"\t(?:have|want) ", 2),
            Pick(r"import cycle not allowed", 1),
            Pick(r"^package \S+/\S+$", 1, r"\s+imports ", 5),
        ),
    ),
    OutputFormat(
        runners="go test",
        purpose=Purpose.TEST,
        failed=r"FAIL +\S+ +(?:\d|\[|\(cached)|FAIL$",
        error=r"--- FAIL: ",
        hint=r"panic: ",
        part_passed=r"ok +\S+ +(?:[\d.]+s|\(cached\))(?!.*no tests to run)",
        test_name=r"--- FAIL: (\w+)",
        test_place=r"FAIL +(\S+) +[\d[(]",
        picks=(
            Pick(r"^\s*--- FAIL: ", 4, r"\s+(?!--- )\S", 2),
            Pick(r"^FAIL\s+\S", 2),
            Pick(r"^panic: ", 1),
            Pick(r"^\s+(?:Error|expected|actual) *:\s+\S", 3),
            Pick(r"^\s+(?!.*/(?:testing|runtime)/)\S+\.go:\d+\b", 2, from_end=True),
            Pick(r"^# \S+$", 1, TEXT, 1),
            Pick(r"^FAIL$", 1),
        ),
    ),
    OutputFormat(
        runners="cargo fmt",
        purpose=Purpose.FORMAT,
        error=r"Diff in \S+\.rs\b",
        picks=(Pick(r"^Diff in ", 4),),
    ),
    OutputFormat(
        runners="cargo test",
        purpose=Purpose.TEST,
        failed=r"test result: FAILED|error: test (?:run )?failed",
        error=r"test \S+ \.\.\. FAILED$|FAIL \[ *[\d.]+s\]",
        hint=r"thread '.*panicked at",
        passed=rf"Summary \[.*\] \d+ tests? run: {SOME} passed",
        part_passed=rf"test result: ok\. {SOME} passed",
        test_name=r"(?:test|thread) '?([\w:]+)'? (?:\.\.\. FAILED|.*panicked)",
        picks=(
            Pick(r"^\s*thread '.*panicked at", 2, r"(?!\s*note:|stack backtrace)\s*\S", 3),
            Pick(r"^test result: FAILED|^\s*Summary \[", 1),
            Pick(r"^test .* FAILED$|^\s*FAIL \[", 4),
        ),
    ),
    OutputFormat(
        runners="cargo build,cargo check,cargo clippy,cargo test,cargo run,rustc",
        purpose=Purpose.BUILD,
        failed=r"error: could not compile",
        error=r"error\[E\d+\]",
        passed=r"Finished .*target\(s\) in \d.*\s*\Z",
        picks=(
            Pick(r"^error(?:\[E\d+\])?: (?!could not|test failed|aborting)", 4, r"\s+--> ", 1),
            Pick(r"^error: could not compile", 1),
            Pick(r"^\s+\|.*\^+ (?:expected|not found|no |value |cannot )", 2),
        ),
    ),
)
