"""What the tools of less common languages print."""

from ai_memory.sessions.commands.formats.output_format import SOME, TEXT, OutputFormat, Pick
from ai_memory.sessions.commands.runners import Purpose

FORMATS = (
    OutputFormat(
        runners="prove",
        purpose=Purpose.TEST,
        failed=r"Result: FAIL$",
        passed=r"Result: PASS$",
        picks=(Pick(r"^#\s+Failed test", 3, r"#\s+(?:at |got: |expected: )", 3),),
    ),
    OutputFormat(
        runners="shellcheck",
        purpose=Purpose.LINT,
        error=r"\^[-^]* SC\d+",
        picks=(Pick(r"^In \S+ line \d+:", 4), Pick(r"\^ SC\d+|- SC\d+", 4)),
    ),
    OutputFormat(
        runners="mix test",
        purpose=Purpose.TEST,
        failed=rf"(?:\d+ \w+, )*\d+ tests?, {SOME} failures?",
        passed=rf"(?:\d+ \w+, )*{SOME} tests?, 0 failures",
        picks=(Pick(r"^\s+\d+\) test ", 2, TEXT, 5), Pick(r"\d+ tests?, \d+ failure", 1)),
    ),
    OutputFormat(
        runners="dart test",
        purpose=Purpose.TEST,
        failed=r"\d+:\d+ \+\d+.*: Some tests failed",
        passed=r"\d+:\d+ \+\d+.*: All tests passed",
        picks=(Pick(r" \[E\]$", 3, r"\s+\S", 2), Pick(r"Some tests failed", 1)),
    ),
)
