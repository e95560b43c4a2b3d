"""What the test runners and linters of Ruby and PHP print."""

from ai_memory.sessions.commands.formats.output_format import OWN, SOME, TEXT, OutputFormat, Pick
from ai_memory.sessions.commands.runners import Purpose

FORMATS = (
    OutputFormat(
        runners="rspec",
        purpose=Purpose.TEST,
        failed=rf"\d+ examples?, (?:{SOME} failures?|.*errors? occurred)|Failed examples:",
        error=r"rspec \./\S+ # |Failure/Error: ",
        passed=rf"{SOME} examples?, 0 failures",
        test_name=r"rspec \S+ # (.+)",
        test_place=r"rspec \./(\S+) # ",
        picks=(
            Pick(r"^rspec \S+ # ", 4),
            Pick(r"^\d+ examples?, ", 1),
            Pick(r"^\s+(?:expected\b|got: )", 4),
            Pick(r"^\s*[\w:]+Error:$", 2, TEXT, 1),
            Pick(r"^\s*Failure/Error: ", 2),
            Pick(rf"^\s*# {OWN}\./\S+:\d+", 1),
        ),
    ),
    OutputFormat(
        runners="rails test,rake",
        purpose=Purpose.TEST,
        failed=rf"\d+ (?:runs|tests), \d+ assertions, (?:{SOME} failures|\d+ failures, {SOME} err)",
        passed=rf"{SOME} (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        test_name=r"([\w:]+#test\S+?)(?: \[|:$)",
        picks=(
            Pick(r"^[\w:]+#test\S+.*:$", 3, r"(?!bin/rails)\s*\S", 2),
            Pick(r"^\d+ \w+, \d+ a", 1),
        ),
    ),
    OutputFormat(
        runners="cucumber",
        purpose=Purpose.TEST,
        failed=rf"\d+ scenarios? \(.*\b{SOME} failed",
        passed=r"(\d+) scenarios? \(\1 passed\)",
        picks=(
            Pick(r"^cucumber \S+ # |^\d+\) Scenario", 4),
            Pick(r"^\d+ scenarios? ", 1),
            Pick(r"^\s+(?:expected\b|got: )", 4),
        ),
    ),
    OutputFormat(
        runners="rubocop",
        purpose=Purpose.LINT,
        failed=rf"\d+ files? inspected, ({SOME}) offenses? detected(?!, \1 offenses? corrected)",
        passed=r"\d+ files? inspected, no offenses",
        picks=(Pick(r"^\d+ files? inspected", 1), Pick(r"^\S+:\d+:\d+: [CWEF]: ", 6)),
    ),
    OutputFormat(
        runners="phpunit",
        purpose=Purpose.TEST,
        failed=r"(?:FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+.*, (?:Failures|Errors): "
        rf"|Tests: +{SOME} failed.*assertions?\)",
        hint=r"(?:PHP )?(?:Fatal|Parse) error: ",
        passed=rf"OK \({SOME} tests?, |OK, but ",
        test_name=r"\d+\) (\S+::\w+)",
        picks=(
            Pick(r"^\d+\) \S+::|^\s*FAILED +\S+ > ", 3, TEXT, 1),
            Pick(r"^Tests: \d+, |^\s*Tests: +\d+ failed", 1),
            Pick(r"^(?:\s+at )?(?!.*/vendor/)\S+\.php:\d+$", 3),
            Pick(r"^[-+](?![-+]{2})\s*\S|(?:Fatal|Parse) error: ", 4),
        ),
    ),
    OutputFormat(
        runners="phpcs",
        purpose=Purpose.LINT,
        failed=rf"FOUND {SOME} ERRORS? ",
        picks=(Pick(r"^FILE: ", 3), Pick(r"^\s*\d+ \| ERROR ", 6)),
    ),
    OutputFormat(
        runners="phpstan",
        purpose=Purpose.TYPES,
        failed=r"\[ERROR\] Found \d+ errors?",
        passed=r"\[OK\] No errors",
        picks=(Pick(r"\[ERROR\] Found", 1), Pick(r"^\s+Line +\S+\.php|^\s+:?\d+ {2,}\S", 8)),
    ),
)
