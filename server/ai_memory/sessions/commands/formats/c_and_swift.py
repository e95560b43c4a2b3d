"""What the compilers and test runners of C, C++ and Swift print."""

from ai_memory.sessions.commands.formats.output_format import (
    COMPILER_ERROR,
    SOME,
    OutputFormat,
    Pick,
)
from ai_memory.sessions.commands.runners import Purpose

FORMATS = (
    OutputFormat(
        runners="swift test,xcodebuild",
        purpose=Purpose.TEST,
        failed=rf"Executed \d+ tests?, with (?:.* and )?{SOME} failures?|\*\* TEST FAILED \*\*"
        r"|Test Suite '.*' failed|\S+ +Test run with .* failed",
        error=r"Test [Cc]ase '.*' failed|\S+ +Test .* recorded an issue",
        passed=rf"Test Suite '(?:All|Selected) tests' passed.*\nExecuted {SOME} "
        rf"|\*\* TEST SUCCEEDED \*\*|\S+ +Test run with {SOME} tests? .*passed",
        test_name=r"Test [Cc]ase '(.*)' failed",
        picks=(
            Pick(rf"^{COMPILER_ERROR}| recorded an issue", 5),
            Pick(r"^Test [Cc]ase '.*' failed", 3),
            Pick(r"Executed \d+ tests?, with|Test run with .* failed", 1, from_end=True),
        ),
    ),
    OutputFormat(
        runners="ctest",
        purpose=Purpose.TEST,
        failed=rf"\d+% tests passed, {SOME} tests? failed|The following tests FAILED"
        rf"|Errors while running CTest|\[ +FAILED +\] {SOME} tests?|test cases: .* {SOME} failed",
        error=r"\d+/\d+ Test +#\d+: .*\*\*\*(?:Failed|Exception|Timeout)|\[ +FAILED +\] ",
        passed=rf"100% tests passed|\[ +PASSED +\] {SOME} test|All tests passed",
        test_name=r"\d+ - (\S+) \(",
        picks=(
            Pick(r"Test +#\d+: .*\*\*\*", 2, r"(?!\s*Start +\d|\s*\d+/\d+ |\d+% tests|\[)\s*\S", 2),
            Pick(r"^\d+% tests passed|^test cases: ", 1),
            Pick(r"^\S+:\d+: (?:Failure|FAILED:)$", 2, r"(?!\[)\s*\S", 4),
            Pick(r"^\s+\d+ - \S+ \(|^\[ +FAILED +\] ", 4),
        ),
    ),
    OutputFormat(
        runners="meson test",
        purpose=Purpose.TEST,
        failed=rf"(?:Fail|Timeout): +{SOME}$",
        passed=rf"Ok: +{SOME}\n(?:Expected Fail: .*\n)?Fail: +0$",
        picks=(Pick(r"^\s*\d+/\d+ .* (?:FAIL|TIMEOUT) ", 4), Pick(r"^Fail: ", 1)),
    ),
    OutputFormat(  # Unity and doctest, which are compiled into the project's own test program.
        purpose=Purpose.TEST,
        failed=rf"\d+ Tests {SOME} Failures |Status: FAILURE!",
        passed=rf"{SOME} Tests 0 Failures |Status: SUCCESS!",
        picks=(
            Pick(r"^\S+:\d+:(?:\w+:FAIL| ERROR: )", 4, r"\s+values: ", 1),
            Pick(r"^\d+ Tests \d+ Failures|^test cases: ", 1),
        ),
    ),
    OutputFormat(
        runners="swiftlint",
        purpose=Purpose.LINT,
        failed=rf"Done linting! Found \d+ violations?, {SOME} serious",
        passed=r"Done linting! Found \d+ violations?, 0 serious",
    ),
    OutputFormat(
        runners="cmake",
        failed=r"-- Configuring incomplete",
        error=r"CMake Error\b",
        passed=r"-- Build files have been written",
        picks=(Pick(r"^CMake Error", 2, r"  \S", 3), Pick(r"^-- Configuring incomplete", 1)),
    ),
    OutputFormat(
        runners="gcc,g++,cc,c++,clang,clang++,javac,swift build,cmake --build,make,xcodebuild",
        purpose=Purpose.BUILD,
        failed=r"\*\* BUILD FAILED \*\*|ninja: build stopped",
        error=rf"{COMPILER_ERROR}|.*undefined reference to |\S+: error: (?:ld|linker) ",
        passed=r"Build complete!.*\s*\Z|\*\* BUILD SUCCEEDED \*\*|\[100%\] Built target",
        picks=(Pick(rf"^{COMPILER_ERROR}|undefined reference to |^Undefined symbols", 6),),
    ),
)
