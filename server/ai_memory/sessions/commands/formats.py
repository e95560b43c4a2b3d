"""What each runner prints when it fails or passes, and which of its lines are worth keeping.

A sign is matched from the start of a line, without its indentation and with spaces for tabs.
A pick is searched for in the line as it was printed.
"""

# ruff: noqa: E501

from dataclasses import dataclass

from ai_memory.sessions.commands.runners import Purpose


@dataclass(frozen=True)
class Pick:
    pattern: str
    most: int
    then: str | None = None  # Keep the lines that follow while they match this...
    most_after: int = 0  # ...up to this many.
    from_end: bool = False


@dataclass(frozen=True, kw_only=True)
class Format:
    runners: str = ""  # The programs that print it, separated by commas.
    purpose: Purpose | None = None
    failed: str = ""  # The runner's own verdict. It beats an exit code of 0 and any green sign.
    error: str = ""  # A diagnostic. It loses only to an exit code of 0 with a green sign.
    hint: str = ""  # Trouble that a passing run may print too.
    passed: str = ""  # Its last word on a whole run, in which at least one test ran.
    part_passed: str = ""  # The same for one package. Others may have failed.
    test_name: str = ""  # Captures the name of a failed test...
    test_place: str = ""  # ...and its file or package.
    picks: tuple[Pick, ...] = ()  # Most telling first.


_SOME = r"[1-9]\d*"
_OWN = r"(?!.*(?:node_modules|site-packages|dist-packages|node:|/lib/python|<frozen|/gems/))"
_EXCEPTION = r"^(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Exit|Interrupt|Exist|Timeout)\b(?::|$)"
_TEXT = r"\s*\S"
_JS_ERROR = Pick(
    r"^\s*(?:\w*Error(?: \[\w+\])?: |Cannot find module|(?:Expected|Received)\b.*:)", 4
)
_JS_FRAME = Pick(rf"^\s*(?:at|❯) {_OWN}.*:\d+:\d+\)?(?: \{{)?$", 2)
_JVM_FRAME = Pick(
    r"^\s+at (?!(?:app//)?(?:org\.(?:junit|opentest|gradle)|java|jdk|kotlin)\b).*:\d+\)$", 2
)
_COMPILER_ERROR = r"\S+:\d+(?::\d+)?: (?:fatal )?error: "

_PYTHON = (
    Format(
        runners="pytest,tox,nox",
        purpose=Purpose.TEST,
        failed=rf"(?:=+ )?(?:\d+ \w+, )*{_SOME} (?:failed|errors?)\b.* in \d",
        error=r"(?:FAILED|ERROR) \S+\.py|\S+\.py::\S+ (?:FAILED|ERROR)\b|=+ (?:FAILURES|ERRORS) =+$",
        passed=rf"(?:=+ )?{_SOME} passed\b.* in \d",
        test_name=r"(?:FAILED|ERROR) (\S+\.py\S*)",
        test_place=r"(?:FAILED|ERROR) (\S+\.py\S*)",
        picks=(
            Pick(r"^(?:FAILED|ERROR) \S", 4),
            Pick(r"^(?:=+ )?\d+ (?:failed|errors?|passed)\b.* in \d", 1, from_end=True),
            Pick(r"^E {2,7}[^\s+?-]", 4),
            Pick(rf"^{_OWN}\S+\.py:\d+: (?:\w+$|in )", 3),
            Pick(r"^E +\S", 3),
            Pick(r"^\S+\.py::\S+ (?:FAILED|ERROR)\b(?= +\[)", 1),
        ),
    ),
    Format(
        runners="tox,nox",
        failed=r"evaluation failed :\(|\S+: FAIL code \d|nox > (?:\* \S+: failed|Session \S+ failed)",
        passed=r"congratulations :\)",
        picks=(Pick(r": FAIL code \d|^nox > .* failed", 3),),
    ),
    Format(
        runners="unittest,manage.py",
        purpose=Purpose.TEST,
        failed=r"FAILED \((?:failures|errors)=",
        passed=rf"Ran {_SOME} tests? in .*\n+OK\b",
        test_name=r"(?:FAIL|ERROR): (\w+ \(.*\))",
        picks=(Pick(r"^(?:FAIL|ERROR): \w", 3), Pick(r"^FAILED \(", 1)),
    ),
    Format(
        runners="mypy,pyright,basedpyright",
        purpose=Purpose.TYPES,
        failed=rf"Found {_SOME} errors? in \d+ files? \(|{_SOME} errors?, \d+ warnings?, \d+ (?:inf|no)",
        error=r"\S+\.pyi?:\d+(?::\d+)?(?::| -) error: ",
        passed=r"Success: no issues found|0 errors, \d+ warnings?",
        picks=(Pick(r"^Found \d+ error|^\d+ errors?, ", 1), Pick(r"\.pyi?:\d+.* error: ", 6)),
    ),
    Format(
        runners="ruff check,flake8,pylint",
        purpose=Purpose.LINT,
        error=r"\S+\.pyi?:\d+:\d+: [A-Z]+\d+|--> \S+\.pyi?:\d+",
        passed=r"All checks passed|Found \d+ errors? \(\d+ fixed, 0 remaining",
        picks=(
            Pick(r"^\S+\.pyi?:\d+:\d+: [A-Z]+\d+", 6),
            Pick(r"^(?:[A-Z]+\d{3,4}|invalid-syntax:) ", 4, r"\s*--> ", 1),
            Pick(r"^Found \d+ error", 1),
        ),
    ),
    Format(
        runners="ruff format,black,prettier",
        purpose=Purpose.FORMAT,
        failed=rf"{_SOME} files? would be reformatted|\[warn\] Code style issues",
        passed=r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use",
        picks=(Pick(r"(?i)would (?:be )?reformat|^\[warn\] ", 4, r"\s*--> ", 1),),
    ),
)

_JAVASCRIPT = (
    Format(
        runners="jest,vitest",
        purpose=Purpose.TEST,
        failed=rf"(?:Tests?|Test Files|Test Suites):? +{_SOME} failed|PASS \(\d+\) FAIL \({_SOME}\)",
        error=r"FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?\b|❯ \S+ \(\d+ tests? \| \d+ failed"
        rf"|Errors +{_SOME} errors?$",
        passed=rf"Tests:? +(?:\d+ (?:skipped|todo), )*{_SOME} passed|PASS \({_SOME}\) FAIL \(0\)",
        part_passed=r"PASS +\S+\.[cm]?[jt]sx?\b",
        test_name=r"(?:● |FAIL .* > )(.+)",
        test_place=r"FAIL +(?:\S+ +)?(\S+\.[cm]?[jt]sx?)\b",
        picks=(
            Pick(r"^\s*FAIL +\S", 3, r"\w*Error\b", 1),
            Pick(r"^\s*● (?!Console)", 3),
            Pick(r"^\s*Tests:?\s+\d", 1, from_end=True),
            _JS_FRAME,
            _JS_ERROR,
            Pick(r"^\s*× ", 3, r"\s+→ ", 1),
        ),
    ),
    Format(
        runners="bun",
        purpose=Purpose.TEST,
        failed=rf"{_SOME} fail$",
        error=r"\(fail\) \S",
        passed=rf"{_SOME} pass\n(?:\d+ (?:skip|todo|filtered out)\n)*0 fail$"
        rf"|0 fail\n(?:.*\n){{0,2}}Ran {_SOME} tests? across",
        test_name=r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
        picks=(
            Pick(r"^(?:\(fail\)|✗) ", 3),
            Pick(r"^\s*\d+ fail$", 1),
            Pick(r"^error: (?!script )", 2),
            _JS_FRAME,
            _JS_ERROR,
        ),
    ),
    Format(
        runners="node --test",
        purpose=Purpose.TEST,
        failed=rf"[#ℹ] fail {_SOME}$|✖ failing tests:",
        error=r"not ok \d+ (?!.*# (?:TODO|SKIP))",
        passed=rf"[#ℹ] pass {_SOME}\n[#ℹ] fail 0$",
        test_name=r"(?:not ok \d+ -|✖) (.+?)(?: \([\d.]+ms\))?$",
        picks=(
            Pick(r"^\s*(?:not ok \d+ |✖ (?!failing tests))", 3),
            Pick(r"^[#ℹ] fail \d", 1),
            Pick(r"^\s+location: |^test at ", 2),
            Pick(r"^\s+(?:expected|actual): [^|]|^\s+error: [^|]|^\s+\S+ !==? \S+$", 5),
            Pick(r"^\s+error: \|", 1, _TEXT, 1),
            _JS_ERROR,
        ),
    ),
    Format(
        runners="mocha",
        purpose=Purpose.TEST,
        failed=rf"{_SOME} failing$",
        passed=rf"{_SOME} passing\b",
        picks=(
            Pick(r"^\s*\d+ failing$", 1),
            Pick(r"^ {1,3}\d+\) ", 3, r"\s+(?!at )\S", 2),
            Pick(r"^\s+\w*Error(?: \[\w+\])?: ", 3),
            _JS_FRAME,
            Pick(r"^\s+\d+\) ", 3),
        ),
    ),
    Format(
        runners="jasmine,ng test",
        purpose=Purpose.TEST,
        failed=rf"\d+ specs?, {_SOME} failures?|TOTAL: {_SOME} FAILED|.*: Executed \d+ of \d+ \({_SOME} FAILED\)",
        passed=rf"{_SOME} specs?, 0 failures|TOTAL: {_SOME} SUCCESS",
        picks=(
            Pick(r"^\d+\) \S|\) \S.* FAILED$", 3),
            Pick(r"^\d+ specs?, |^TOTAL: ", 1),
            Pick(r"^\s+(?:Expected |\w*Error: )", 3),
            _JS_FRAME,
        ),
    ),
    Format(
        runners="cypress run",
        purpose=Purpose.BROWSER_TEST,
        failed=rf"✖ +{_SOME} of \d+ failed",
        passed=r"✔ +All specs passed",
    ),
    Format(
        runners="playwright test",
        purpose=Purpose.BROWSER_TEST,
        error=r"(?:\d+\) )(?:\[.+\] › )?\S+:\d+:\d+ › ",
        passed=rf"{_SOME} passed \(",
        picks=(Pick(r"^\s*\d+\) .* › ", 3), Pick(r"^\s*\d+ failed$", 1), _JS_ERROR, _JS_FRAME),
    ),
    Format(
        runners="tsc",
        purpose=Purpose.TYPES,
        error=r"(?:.*[ :])?error TS\d+: |Type error: ",
        passed=r"(?:.* )?[Ff]ound 0 errors",
        picks=(
            Pick(r"^Found \d+ error", 1),
            Pick(r"\berror TS\d+: ", 6, r"  +[A-Z]", 1),
            Pick(r"^\./\S+:\d+:\d+$", 2, "Type error: ", 1),
        ),
    ),
    Format(
        runners="eslint,stylelint",
        purpose=Purpose.LINT,
        failed=rf"✖ \d+ problems? \({_SOME} error|ESLint found too many warnings",
        error=r"\d+:\d+ +error +\S",
        passed=r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings",
        picks=(
            Pick(r"^✖ \d+ problem|^ESLint found", 1),
            Pick(r"^\S+\.\w+$", 4, r"\s+\d+:\d+ +(?:error|warning) ", 2),
            Pick(r"^\s+\d+:\d+ +error ", 4),
        ),
    ),
    Format(
        runners="biome check,biome lint,biome format,oxlint",
        purpose=Purpose.LINT,
        failed=rf"× Some (?:errors|warnings) were emitted|Found \d+ warnings? and {_SOME} error",
        passed=r"Checked \d+ files? in |Found \d+ warnings? and 0 errors",
        picks=(
            Pick(r"^Found \d+ (?:error|warning)", 2),
            Pick(r"^\S+ (?:lint/|assist/|format|parse|organizeImports).* ━", 4, r"\s+[×!✖] ", 1),
            Pick(r"^\s+× (?!Some )", 3, r"\s+[╭,][─-]\[", 1),
        ),
    ),
    Format(
        runners="vite build,next build,webpack",
        purpose=Purpose.BUILD,
        failed=r"error during build:|Failed to compile|[x✗] Build failed",
        error=r"✘ \[ERROR\] |ERROR in \S",
        passed=r"webpack .*compiled successfully|. +\(Static\) +prerendered",
        part_passed=r"✓ built in \d|.*Build success in \d",
        picks=(
            Pick(r"^error during build:|^Failed to compile|\[ERROR\] |^ERROR in ", 3, _TEXT, 2),
        ),
    ),
)

_GO_AND_RUST = (
    Format(
        runners="golangci-lint run",
        purpose=Purpose.LINT,
        failed=rf"{_SOME} issues?:$",
        error=r"\S+\.go:\d+(?::\d+)?: .* \([a-z]+\d*\)$|level=error msg=",
        passed=r"0 issues\.",
        picks=(
            Pick(r"^\d+ issues?:$", 1),
            Pick(r"^\S+\.go:\d+(?::\d+)?: |^level=error", 6),
            Pick(r"^\* \w+: \d+$", 4),
        ),
    ),
    Format(
        runners="go build,go test,go vet,go run",
        purpose=Purpose.BUILD,
        error=r"(?:vet: )?\S+\.go:\d+:\d+: |.*import cycle not allowed",
        picks=(
            Pick(r"^(?:vet: )?\S+\.go:\d+:\d+: ", 5, r"\t(?:have|want) ", 2),
            Pick(r"import cycle not allowed", 1),
            Pick(r"^package \S+/\S+$", 1, r"\s+imports ", 5),
        ),
    ),
    Format(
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
            Pick(r"^# \S+$", 1, _TEXT, 1),
            Pick(r"^FAIL$", 1),
        ),
    ),
    Format(
        runners="cargo fmt",
        purpose=Purpose.FORMAT,
        error=r"Diff in \S+\.rs\b",
        picks=(Pick(r"^Diff in ", 4),),
    ),
    Format(
        runners="cargo test",
        purpose=Purpose.TEST,
        failed=r"test result: FAILED|error: test (?:run )?failed",
        error=r"test \S+ \.\.\. FAILED$|FAIL \[ *[\d.]+s\]",
        hint=r"thread '.*panicked at",
        passed=rf"Summary \[.*\] \d+ tests? run: {_SOME} passed",
        part_passed=rf"test result: ok\. {_SOME} passed",
        test_name=r"(?:test|thread) '?([\w:]+)'? (?:\.\.\. FAILED|.*panicked)",
        picks=(
            Pick(r"^\s*thread '.*panicked at", 2, r"(?!\s*note:|stack backtrace)\s*\S", 3),
            Pick(r"^test result: FAILED|^\s*Summary \[", 1),
            Pick(r"^test .* FAILED$|^\s*FAIL \[", 4),
        ),
    ),
    Format(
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

_JVM_AND_DOTNET = (
    Format(
        runners="gradle",
        failed=rf"BUILD FAILED\b|FAILURE: Build |\d+ tests? completed, {_SOME} failed",
        error=r"> Task \S+ FAILED$|\S+ > .* FAILED$",
        passed=r"BUILD SUCCESSFUL\b",
        test_name=r"(\S+ > .*) FAILED$",
        picks=(
            Pick(r"^\S+ > .* FAILED$", 3, r"\s+(?!at )\S", 1),
            _JVM_FRAME,
            Pick(rf"^e: |^{_COMPILER_ERROR}", 4),
            Pick(r"^\d+ tests? completed", 1),
            Pick(r"^Execution failed for task|^BUILD FAILED", 1),
            Pick(r"^\* What went wrong:", 1, r"(?!\* |> There were failing)\s*\S", 2),
        ),
    ),
    Format(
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
    Format(
        runners="ant",  # Its build succeeds after a failed test, unless it is told to halt.
        failed=r"Test \S+ FAILED$",
        picks=(Pick(r"Test \S+ FAILED$|expected:", 5),),
    ),
    Format(
        runners="bazel",
        failed=r"Executed \d+ out of \d+ tests?: .*\bfails?\b|ERROR: Build did NOT complete",
        passed=rf"Executed \d+ out of \d+ tests?: {_SOME} tests? pass(?:es)?\.",
        picks=(Pick(r"^//\S+ +(?:FAILED|TIMEOUT)", 4), Pick(r"^Executed \d+ out of|^ERROR: ", 3)),
    ),
    Format(
        runners="sbt",
        failed=r"\[error\] (?:Failed tests:|Failed: Total|.*Compilation failed)",
        error=r"\[info\] .*\*\*\* FAILED \*\*\*",
        passed=r"\[success\] Total time",
        picks=(Pick(r"\*\*\* FAILED \*\*\*", 3, r"\[info\]  +\S", 1), Pick(r"^\[error\] +\S", 5)),
    ),
    Format(
        runners="dotnet test",
        purpose=Purpose.TEST,
        failed=rf"Failed! +- Failed:|Test Run Failed|Test summary: .*failed: {_SOME}",
        error=r"Failed \S.* \[[<\d][^]]*s\]$",
        passed=rf"Test Run Successful|Test summary: total: {_SOME}, failed: 0",
        part_passed=rf"Passed! +- Failed: +0, Passed: +{_SOME}",
        test_name=r"Failed (\S+).* \[",
        picks=(
            Pick(r"^\s*Failed \S.* \[", 3),
            Pick(r"^Failed! |^Test summary: ", 1),
            Pick(r"^\s+at .* in .*:line \d+", 2),
            Pick(r"^\s*(?:Assert\.|Expected\b|Actual:|But was:|System\.\S+Exception)", 6),
        ),
    ),
    Format(
        runners="dotnet build,dotnet test,dotnet run",
        purpose=Purpose.BUILD,
        failed=rf"Build FAILED\.|Build failed with \d|{_SOME} Error\(s\)",
        error=r".*: error (?:(?:CS|FS|BC|MSB|NU|NETSDK|IDE|CA)\d+|WHITESPACE): ",
        passed=r"Build succeeded\b",
        picks=(Pick(r": error [A-Z]+\d*: ", 6), Pick(r"^\s*\d+ Error\(s\)", 1)),
    ),
)

_RUBY_AND_PHP = (
    Format(
        runners="rspec",
        purpose=Purpose.TEST,
        failed=rf"\d+ examples?, (?:{_SOME} failures?|.*errors? occurred)|Failed examples:",
        error=r"rspec \./\S+ # |Failure/Error: ",
        passed=rf"{_SOME} examples?, 0 failures",
        test_name=r"rspec \S+ # (.+)",
        test_place=r"rspec \./(\S+) # ",
        picks=(
            Pick(r"^rspec \S+ # ", 4),
            Pick(r"^\d+ examples?, ", 1),
            Pick(r"^\s+(?:expected\b|got: )", 4),
            Pick(r"^\s*[\w:]+Error:$", 2, _TEXT, 1),
            Pick(r"^\s*Failure/Error: ", 2),
            Pick(rf"^\s*# {_OWN}\./\S+:\d+", 1),
        ),
    ),
    Format(
        runners="rails test,rake",
        purpose=Purpose.TEST,
        failed=rf"\d+ (?:runs|tests), \d+ assertions, (?:{_SOME} failures|\d+ failures, {_SOME} err)",
        passed=rf"{_SOME} (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        test_name=r"([\w:]+#test\S+?)(?: \[|:$)",
        picks=(
            Pick(r"^[\w:]+#test\S+.*:$", 3, r"(?!bin/rails)\s*\S", 2),
            Pick(r"^\d+ \w+, \d+ a", 1),
        ),
    ),
    Format(
        runners="cucumber",
        purpose=Purpose.TEST,
        failed=rf"\d+ scenarios? \(.*\b{_SOME} failed",
        passed=r"(\d+) scenarios? \(\1 passed\)",
        picks=(
            Pick(r"^cucumber \S+ # |^\d+\) Scenario", 4),
            Pick(r"^\d+ scenarios? ", 1),
            Pick(r"^\s+(?:expected\b|got: )", 4),
        ),
    ),
    Format(
        runners="rubocop",
        purpose=Purpose.LINT,
        failed=rf"\d+ files? inspected, ({_SOME}) offenses? detected(?!, \1 offenses? corrected)",
        passed=r"\d+ files? inspected, no offenses",
        picks=(Pick(r"^\d+ files? inspected", 1), Pick(r"^\S+:\d+:\d+: [CWEF]: ", 6)),
    ),
    Format(
        runners="phpunit",
        purpose=Purpose.TEST,
        failed=r"(?:FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+.*, (?:Failures|Errors): "
        rf"|Tests: +{_SOME} failed.*assertions?\)",
        hint=r"(?:PHP )?(?:Fatal|Parse) error: ",
        passed=rf"OK \({_SOME} tests?, |OK, but ",
        test_name=r"\d+\) (\S+::\w+)",
        picks=(
            Pick(r"^\d+\) \S+::|^\s*FAILED +\S+ > ", 3, _TEXT, 1),
            Pick(r"^Tests: \d+, |^\s*Tests: +\d+ failed", 1),
            Pick(r"^(?:\s+at )?(?!.*/vendor/)\S+\.php:\d+$", 3),
            Pick(r"^[-+](?![-+]{2})\s*\S|(?:Fatal|Parse) error: ", 4),
        ),
    ),
    Format(
        runners="phpcs",
        purpose=Purpose.LINT,
        failed=rf"FOUND {_SOME} ERRORS? ",
        picks=(Pick(r"^FILE: ", 3), Pick(r"^\s*\d+ \| ERROR ", 6)),
    ),
    Format(
        runners="phpstan",
        purpose=Purpose.TYPES,
        failed=r"\[ERROR\] Found \d+ errors?",
        passed=r"\[OK\] No errors",
        picks=(Pick(r"\[ERROR\] Found", 1), Pick(r"^\s+Line +\S+\.php|^\s+:?\d+ {2,}\S", 8)),
    ),
)

_NATIVE = (
    Format(
        runners="swift test,xcodebuild",
        purpose=Purpose.TEST,
        failed=rf"Executed \d+ tests?, with (?:.* and )?{_SOME} failures?|\*\* TEST FAILED \*\*"
        r"|Test Suite '.*' failed|\S+ +Test run with .* failed",
        error=r"Test [Cc]ase '.*' failed|\S+ +Test .* recorded an issue",
        passed=rf"Test Suite '(?:All|Selected) tests' passed.*\nExecuted {_SOME} "
        rf"|\*\* TEST SUCCEEDED \*\*|\S+ +Test run with {_SOME} tests? .*passed",
        test_name=r"Test [Cc]ase '(.*)' failed",
        picks=(
            Pick(rf"^{_COMPILER_ERROR}| recorded an issue", 5),
            Pick(r"^Test [Cc]ase '.*' failed", 3),
            Pick(r"Executed \d+ tests?, with|Test run with .* failed", 1, from_end=True),
        ),
    ),
    Format(
        runners="ctest",
        purpose=Purpose.TEST,
        failed=rf"\d+% tests passed, {_SOME} tests? failed|The following tests FAILED"
        rf"|Errors while running CTest|\[ +FAILED +\] {_SOME} tests?|test cases: .* {_SOME} failed",
        error=r"\d+/\d+ Test +#\d+: .*\*\*\*(?:Failed|Exception|Timeout)|\[ +FAILED +\] ",
        passed=rf"100% tests passed|\[ +PASSED +\] {_SOME} test|All tests passed",
        test_name=r"\d+ - (\S+) \(",
        picks=(
            Pick(r"Test +#\d+: .*\*\*\*", 2, r"(?!\s*Start +\d|\s*\d+/\d+ |\d+% tests|\[)\s*\S", 2),
            Pick(r"^\d+% tests passed|^test cases: ", 1),
            Pick(r"^\S+:\d+: (?:Failure|FAILED:)$", 2, r"(?!\[)\s*\S", 4),
            Pick(r"^\s+\d+ - \S+ \(|^\[ +FAILED +\] ", 4),
        ),
    ),
    Format(
        runners="meson test",
        purpose=Purpose.TEST,
        failed=rf"(?:Fail|Timeout): +{_SOME}$",
        passed=rf"Ok: +{_SOME}\n(?:Expected Fail: .*\n)?Fail: +0$",
        picks=(Pick(r"^\s*\d+/\d+ .* (?:FAIL|TIMEOUT) ", 4), Pick(r"^Fail: ", 1)),
    ),
    Format(  # Unity and doctest, which are compiled into the project's own test program.
        purpose=Purpose.TEST,
        failed=rf"\d+ Tests {_SOME} Failures |Status: FAILURE!",
        passed=rf"{_SOME} Tests 0 Failures |Status: SUCCESS!",
        picks=(
            Pick(r"^\S+:\d+:(?:\w+:FAIL| ERROR: )", 4, r"\s+values: ", 1),
            Pick(r"^\d+ Tests \d+ Failures|^test cases: ", 1),
        ),
    ),
    Format(
        runners="prove",
        purpose=Purpose.TEST,
        failed=r"Result: FAIL$",
        passed=r"Result: PASS$",
        picks=(Pick(r"^#\s+Failed test", 3, r"#\s+(?:at |got: |expected: )", 3),),
    ),
    Format(
        runners="swiftlint",
        purpose=Purpose.LINT,
        failed=rf"Done linting! Found \d+ violations?, {_SOME} serious",
        passed=r"Done linting! Found \d+ violations?, 0 serious",
    ),
    Format(
        runners="shellcheck",
        purpose=Purpose.LINT,
        error=r"\^[-^]* SC\d+",
        picks=(Pick(r"^In \S+ line \d+:", 4), Pick(r"\^ SC\d+|- SC\d+", 4)),
    ),
    Format(
        runners="cmake",
        failed=r"-- Configuring incomplete",
        error=r"CMake Error\b",
        passed=r"-- Build files have been written",
        picks=(Pick(r"^CMake Error", 2, r"  \S", 3), Pick(r"^-- Configuring incomplete", 1)),
    ),
    Format(
        runners="gcc,g++,cc,c++,clang,clang++,javac,swift build,cmake --build,make,xcodebuild",
        purpose=Purpose.BUILD,
        failed=r"\*\* BUILD FAILED \*\*|ninja: build stopped",
        error=rf"{_COMPILER_ERROR}|.*undefined reference to |\S+: error: (?:ld|linker) ",
        passed=r"Build complete!.*\s*\Z|\*\* BUILD SUCCEEDED \*\*|\[100%\] Built target",
        picks=(Pick(rf"^{_COMPILER_ERROR}|undefined reference to |^Undefined symbols", 6),),
    ),
    Format(
        runners="mix test",
        purpose=Purpose.TEST,
        failed=rf"(?:\d+ \w+, )*\d+ tests?, {_SOME} failures?",
        passed=rf"(?:\d+ \w+, )*{_SOME} tests?, 0 failures",
        picks=(Pick(r"^\s+\d+\) test ", 2, _TEXT, 5), Pick(r"\d+ tests?, \d+ failure", 1)),
    ),
    Format(
        runners="dart test",
        purpose=Purpose.TEST,
        failed=r"\d+:\d+ \+\d+.*: Some tests failed",
        passed=r"\d+:\d+ \+\d+.*: All tests passed",
        picks=(Pick(r" \[E\]$", 3, r"\s+\S", 2), Pick(r"Some tests failed", 1)),
    ),
)

_TRACEBACK = Format(
    runners="python",
    hint=r"Traceback \(most recent call last\):",
    picks=(
        Pick(_EXCEPTION, 2, from_end=True),
        Pick(rf'^\s+File "{_OWN}.*", line \d+', 2, r"    \s*[^\s^~]", 1, from_end=True),
        Pick(r"^(?!Traceback)\S", 1, from_end=True),
    ),
)

# These say that something failed and not what, so they have no picks.
_GENERAL = (
    Format(  # Task runners, passing on the failure of what they ran.
        failed=r"g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))|npm (?:ERR!|error) |ELIFECYCLE\b"
        r"|ERR_PNPM_|error Command failed with exit code|error: script \".*\" exited with code"
        r"|ERROR +(?:task failed|run failed)|error: Recipe `.*` failed|task: Failed to run task"
        r"|rake aborted!|Script .* returned with error code|ERROR: failed to (?:solve|build)"
        r"|(?:> +)?NX +Running targets? .* failed",
        passed=r"Tasks: +(\d+) successful, \1 total|(?:NX +)?Successfully ran target",
    ),
    Format(  # Totals.
        error=rf"(?:[\w ]{{1,20}}: +)?(?:\d+ [\w ]{{1,20}}[,;|/] )*{_SOME} (?:tests? |specs? )?"
        r"(?:failed|failures?)(?:[.,;]| \(| \|| in \d|$)"
        rf"|Found {_SOME} errors?\b(?!.* 0 remaining)|FAILED \| \d+ passed|.*\.{{5}}Failed$"
        rf"|(?:Tests?|Total|Passed)\b.*\b(?:Failed|Failures): +{_SOME}"
        r"|FAIL Required test coverage|(?:ERROR: Coverage|Jest: .*coverage threshold) .*(?:not met|not meet)",
        passed=rf"(?:[\w ]{{1,20}}: +|ok \| )?{_SOME} (?:tests? )?passed\b(?!.*\b{_SOME} (?:fail|err))",
    ),
    Format(
        runners="git",
        hint=r"fatal: |CONFLICT \(|! \[(?:remote )?rejected\]",
        passed=r"\[\S+ (?:\(root-commit\) )?[0-9a-f]{7,}\] |[0-9a-f]+\.\.+[0-9a-f]+ +\S+ -> "
        r"|\* \[new branch\]|Everything up-to-date|Successfully rebased|Already up to date",
    ),
    Format(
        hint=r"(?:.*: )?command not found\b|(?:[Ee]rror|ERROR): |Segmentation fault"
        r"|Exception in thread |Unhandled exception|Node\.js v\d|exit status [1-9]"
        r"|\S*python[\d.]*: No module named",
    ),
)

FORMATS = (
    *_PYTHON,
    *_JAVASCRIPT,
    *_GO_AND_RUST,
    *_JVM_AND_DOTNET,
    *_RUBY_AND_PHP,
    *_NATIVE,
    _TRACEBACK,
    *_GENERAL,
)

NO_TESTS_RAN = (
    r"(?i)(?:=+ )?no tests ran|collected 0 items|(?:=+ )?(?:\d+ (?:skipped|deselected),? )+in \d"
    r"|.*\bno tests? (?:files? |were )?(?:found|to run|executed|matches|is available)"
    r"|.*\[no test files\]|Ran 0 tests|running 0 tests|0 (?:examples|passing|runs|tests|pass)\b"
    r"|Executed 0 tests|[#ℹ] (?:tests|pass) 0$|Tests:? +\d+ skipped(?:, \d+ total| \(\d+\))$"
    r"|(?:\[\w+\] )?(?:Tests run: 0|Tests are skipped)|> Task :test (?:NO-SOURCE|SKIPPED)"
    r"|None of the selected packages has|No projects matched|(?:=+ )?\d+ tests? collected"
)
# It shows that tests ran where the verdict itself is only a build's.
SOME_TESTS_RAN = rf"(?:\[\w+\] )?Tests run: {_SOME}|> Task :\S+:test$"

# The command was wrong, or ran in the wrong place. The project's code was never reached.
MISTAKE = (
    r"(?i)command not found|: not found$|is not recognized as |cd:.*no such file"
    r"|^(?:\S*sh|\(eval\)|env|cp|mv|chmod|touch|mkdir|ln):.*no such file|no matches found: "
    r"|(?:file or )?directory not found|can't open file|pathspec .* did not match"
    r"|\b(?:unknown|unrecognized|unexpected|invalid) (?:sub)?(?:command|flag|option|argument)s?"
    r"(?:: | ['\"`-])|flag provided but not defined|^usage: |missing script|no rule to make target"
    r"|no makefile found|command \".*\" not found|script not found|task '.*' not found in"
    r"|could not find .Cargo\.toml|go\.mod file not found|does not contain main module"
    r"|named files must be|cannot write multiple packages"
    r"|no go files|matched no packages|is not in (?:std|GOROOT)|ENOENT.*package\.json"
    r"|NO_IMPORTER_MANIFEST|no POM in this directory|MSB1003|not a git repository"
    r"|no configuration file provided|python[\d.]*: No module named|Failed to spawn: "
    r"|no tests ran|^No test(?:s| files) found|node_modules missing|^ERROR: not found: "
    r"|(?:(?:could not|cannot) (?:find|locate)(?: an?)?|^(?:error: )?no) "
    r"(?:Gemfile|Package\.swift|Mix\.Project|pubspec\.yaml|tsconfig\.json|composer\.json|Rakefile)"
    r"|does not contain a Gradle build|could not open input file|^Test file \".*\" not found"
    r"|^Error: (?:\S+ is not a directory|could not load cache)|externally-managed-environment"
)
# The machine stood in its way: a sandbox, the network, a lock.
OBSTACLE = (
    r"(?i)operation not permitted|read-only file system|\bEPERM\b|no such host|\bEAI_AGAIN\b"
    r"|could not resolve host|\bENOTFOUND\b|failure in name resolution|network is unreachable"
    r"|error connecting to|(?:cannot|trying to) connect to the docker|index\.lock"
    r"|sandbox.*(?:denied|blocked)|address already in use|\bEADDRINUSE\b"
)
