"""What JavaScript's test runners, compilers and linters print."""

# ruff: noqa: E501

from ai_memory.sessions.commands.formats.output_format import OWN, SOME, TEXT, OutputFormat, Pick
from ai_memory.sessions.commands.runners import Purpose

_JS_ERROR = Pick(
    r"^\s*(?:\w*Error(?: \[\w+\])?: |Cannot find module|(?:Expected|Received)\b.*:)", 4
)
_JS_FRAME = Pick(rf"^\s*(?:at|❯) {OWN}.*:\d+:\d+\)?(?: \{{)?$", 2)

FORMATS = (
    OutputFormat(
        runners="jest,vitest",
        purpose=Purpose.TEST,
        failed=rf"(?:Tests?|Test Files|Test Suites):? +{SOME} failed|PASS \(\d+\) FAIL \({SOME}\)",
        error=r"FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?\b|❯ \S+ \(\d+ tests? \| \d+ failed"
        rf"|Errors +{SOME} errors?$",
        passed=rf"Tests:? +(?:\d+ (?:skipped|todo), )*{SOME} passed|PASS \({SOME}\) FAIL \(0\)",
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
    OutputFormat(
        runners="bun",
        purpose=Purpose.TEST,
        failed=rf"{SOME} fail$",
        error=r"\(fail\) \S",
        passed=rf"{SOME} pass\n(?:\d+ (?:skip|todo|filtered out)\n)*0 fail$"
        rf"|0 fail\n(?:.*\n){{0,2}}Ran {SOME} tests? across",
        test_name=r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
        picks=(
            Pick(r"^(?:\(fail\)|✗) ", 3),
            Pick(r"^\s*\d+ fail$", 1),
            Pick(r"^error: (?!script )", 2),
            _JS_FRAME,
            _JS_ERROR,
        ),
    ),
    OutputFormat(
        runners="node --test",
        purpose=Purpose.TEST,
        failed=rf"[#ℹ] fail {SOME}$|✖ failing tests:",
        error=r"not ok \d+ (?!.*# (?:TODO|SKIP))",
        passed=rf"[#ℹ] pass {SOME}\n[#ℹ] fail 0$",
        test_name=r"(?:not ok \d+ -|✖) (.+?)(?: \([\d.]+ms\))?$",
        picks=(
            Pick(r"^\s*(?:not ok \d+ |✖ (?!failing tests))", 3),
            Pick(r"^[#ℹ] fail \d", 1),
            Pick(r"^\s+location: |^test at ", 2),
            Pick(r"^\s+(?:expected|actual): [^|]|^\s+error: [^|]|^\s+\S+ !==? \S+$", 5),
            Pick(r"^\s+error: \|", 1, TEXT, 1),
            _JS_ERROR,
        ),
    ),
    OutputFormat(
        runners="mocha",
        purpose=Purpose.TEST,
        failed=rf"{SOME} failing$",
        passed=rf"{SOME} passing\b",
        picks=(
            Pick(r"^\s*\d+ failing$", 1),
            Pick(r"^ {1,3}\d+\) ", 3, r"\s+(?!at )\S", 2),
            Pick(r"^\s+\w*Error(?: \[\w+\])?: ", 3),
            _JS_FRAME,
            Pick(r"^\s+\d+\) ", 3),
        ),
    ),
    OutputFormat(
        runners="jasmine,ng test",
        purpose=Purpose.TEST,
        failed=rf"\d+ specs?, {SOME} failures?|TOTAL: {SOME} FAILED|.*: Executed \d+ of \d+ \({SOME} FAILED\)",
        passed=rf"{SOME} specs?, 0 failures|TOTAL: {SOME} SUCCESS",
        picks=(
            Pick(r"^\d+\) \S|\) \S.* FAILED$", 3),
            Pick(r"^\d+ specs?, |^TOTAL: ", 1),
            Pick(r"^\s+(?:Expected |\w*Error: )", 3),
            _JS_FRAME,
        ),
    ),
    OutputFormat(
        runners="cypress run",
        purpose=Purpose.BROWSER_TEST,
        failed=rf"✖ +{SOME} of \d+ failed",
        passed=r"✔ +All specs passed",
    ),
    OutputFormat(
        runners="playwright test",
        purpose=Purpose.BROWSER_TEST,
        error=r"(?:\d+\) )(?:\[.+\] › )?\S+:\d+:\d+ › ",
        passed=rf"{SOME} passed \(",
        picks=(Pick(r"^\s*\d+\) .* › ", 3), Pick(r"^\s*\d+ failed$", 1), _JS_ERROR, _JS_FRAME),
    ),
    OutputFormat(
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
    OutputFormat(
        runners="eslint,stylelint",
        purpose=Purpose.LINT,
        failed=rf"✖ \d+ problems? \({SOME} error|ESLint found too many warnings",
        error=r"\d+:\d+ +error +\S",
        passed=r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings",
        picks=(
            Pick(r"^✖ \d+ problem|^ESLint found", 1),
            Pick(r"^\S+\.\w+$", 4, r"\s+\d+:\d+ +(?:error|warning) ", 2),
            Pick(r"^\s+\d+:\d+ +error ", 4),
        ),
    ),
    OutputFormat(
        runners="biome check,biome lint,biome format,oxlint",
        purpose=Purpose.LINT,
        failed=rf"× Some (?:errors|warnings) were emitted|Found \d+ warnings? and {SOME} error",
        passed=r"Checked \d+ files? in |Found \d+ warnings? and 0 errors",
        picks=(
            Pick(r"^Found \d+ (?:error|warning)", 2),
            Pick(r"^\S+ (?:lint/|assist/|format|parse|organizeImports).* ━", 4, r"\s+[×!✖] ", 1),
            Pick(r"^\s+× (?!Some )", 3, r"\s+[╭,][─-]\[", 1),
        ),
    ),
    OutputFormat(
        runners="vite build,next build,webpack",
        purpose=Purpose.BUILD,
        failed=r"error during build:|Failed to compile|[x✗] Build failed",
        error=r"✘ \[ERROR\] |ERROR in \S",
        passed=r"webpack .*compiled successfully|. +\(Static\) +prerendered",
        part_passed=r"✓ built in \d|.*Build success in \d",
        picks=(Pick(r"^error during build:|^Failed to compile|\[ERROR\] |^ERROR in ", 3, TEXT, 2),),
    ),
)
