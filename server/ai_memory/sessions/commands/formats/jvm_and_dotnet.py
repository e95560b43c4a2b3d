"""What the build tools of the JVM and .NET print."""

from ai_memory.sessions.commands.formats.output_format import (
    COMPILER_ERROR,
    SOME,
    OutputFormat,
    Pick,
)
from ai_memory.sessions.commands.runners import Purpose

_JVM_FRAME = Pick(
    r"^\s+at (?!(?:app//)?(?:org\.(?:junit|opentest|gradle)|java|jdk|kotlin)\b).*:\d+\)$", 2
)

FORMATS = (
    OutputFormat(
        runners="gradle",
        failed=rf"BUILD FAILED\b|FAILURE: Build |\d+ tests? completed, {SOME} failed",
        error=r"> Task \S+ FAILED$|\S+ > .* FAILED$",
        passed=r"BUILD SUCCESSFUL\b",
        test_name=r"(\S+ > .*) FAILED$",
        picks=(
            Pick(r"^\S+ > .* FAILED$", 3, r"\s+(?!at )\S", 1),
            _JVM_FRAME,
            Pick(rf"^e: |^{COMPILER_ERROR}", 4),
            Pick(r"^\d+ tests? completed", 1),
            Pick(r"^Execution failed for task|^BUILD FAILED", 1),
            Pick(r"^\* What went wrong:", 1, r"(?!\* |> There were failing)\s*\S", 2),
        ),
    ),
    OutputFormat(
        runners="mvn",
        failed=r"\[INFO\] BUILD FAILURE|\[ERROR\] (?:Failed to execute goal|Tests run:|COMPILATION)"
        r"|\[ERROR\] (?:-> )?\[Help 1\]",
        passed=r"\[INFO\] BUILD SUCCESS",
        test_name=r"\[ERROR\] +(\w+\.\w+):\d+ ",
        picks=(
            Pick(r"^\[ERROR\] {2,}\w\S*[:.]\w|^\[ERROR\] \S+:\[\d+,\d+\]", 5),
            Pick(r"^\[ERROR\] Tests run:", 1, from_end=True),
            _JVM_FRAME,
            Pick(r"^(?:\w+\.)+\w+(?:Error|Exception)\b", 2),
            Pick(r"^\[ERROR\] Failed to execute goal", 1),
        ),
    ),
    OutputFormat(
        runners="ant",  # Its build succeeds after a failed test, unless it is told to halt.
        failed=r"Test \S+ FAILED$",
        picks=(Pick(r"Test \S+ FAILED$|expected:", 5),),
    ),
    OutputFormat(
        runners="bazel",
        failed=r"Executed \d+ out of \d+ tests?: .*\bfails?\b|ERROR: Build did NOT complete",
        passed=rf"Executed \d+ out of \d+ tests?: {SOME} tests? pass(?:es)?\.",
        picks=(Pick(r"^//\S+ +(?:FAILED|TIMEOUT)", 4), Pick(r"^Executed \d+ out of|^ERROR: ", 3)),
    ),
    OutputFormat(
        runners="sbt",
        failed=r"\[error\] (?:Failed tests:|Failed: Total|.*Compilation failed)",
        error=r"\[info\] .*\*\*\* FAILED \*\*\*",
        passed=r"\[success\] Total time",
        picks=(Pick(r"\*\*\* FAILED \*\*\*", 3, r"\[info\]  +\S", 1), Pick(r"^\[error\] +\S", 5)),
    ),
    OutputFormat(
        runners="dotnet test",
        purpose=Purpose.TEST,
        failed=rf"Failed! +- Failed:|Test Run Failed|Test summary: .*failed: {SOME}",
        error=r"Failed \S.* \[[<\d][^]]*s\]$",
        passed=rf"Test Run Successful|Test summary: total: {SOME}, failed: 0",
        part_passed=rf"Passed! +- Failed: +0, Passed: +{SOME}",
        test_name=r"Failed (\S+).* \[",
        picks=(
            Pick(r"^\s*Failed \S.* \[", 3),
            Pick(r"^Failed! |^Test summary: ", 1),
            Pick(r"^\s+at .* in .*:line \d+", 2),
            Pick(r"^\s*(?:Assert\.|Expected\b|Actual:|But was:|System\.\S+Exception)", 6),
        ),
    ),
    OutputFormat(
        runners="dotnet build,dotnet test,dotnet run",
        purpose=Purpose.BUILD,
        failed=rf"Build FAILED\.|Build failed with \d|{SOME} Error\(s\)",
        error=r".*: error (?:(?:CS|FS|BC|MSB|NU|NETSDK|IDE|CA)\d+|WHITESPACE): ",
        passed=r"Build succeeded\b",
        picks=(Pick(r": error [A-Z]+\d*: ", 6), Pick(r"^\s*\d+ Error\(s\)", 1)),
    ),
)
