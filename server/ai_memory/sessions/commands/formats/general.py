"""Signs that belong to no one language: task runners, totals and git."""

# ruff: noqa: E501

from ai_memory.sessions.commands.formats.output_format import SOME, OutputFormat

# These say that something failed and not what, so they have no picks.
FORMATS = (
    OutputFormat(  # Task runners, passing on the failure of what they ran.
        failed=r"g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))|npm (?:ERR!|error) |ELIFECYCLE\b"
        r"|ERR_PNPM_|error Command failed with exit code|error: script \".*\" exited with code"
        r"|ERROR +(?:task failed|run failed)|error: Recipe `.*` failed|task: Failed to run task"
        r"|rake aborted!|Script .* returned with error code|ERROR: failed to (?:solve|build)"
        r"|(?:> +)?NX +Running targets? .* failed",
        passed=r"Tasks: +(\d+) successful, \1 total|(?:NX +)?Successfully ran target",
    ),
    OutputFormat(  # Totals.
        error=rf"(?:[\w ]{{1,20}}: +)?(?:\d+ [\w ]{{1,20}}[,;|/] )*{SOME} (?:tests? |specs? )?"
        r"(?:failed|failures?)(?:[.,;]| \(| \|| in \d|$)"
        rf"|Found {SOME} errors?\b(?!.* 0 remaining)|FAILED \| \d+ passed|.*\.{{5}}Failed$"
        rf"|(?:Tests?|Total|Passed)\b.*\b(?:Failed|Failures): +{SOME}"
        r"|FAIL Required test coverage|(?:ERROR: Coverage|Jest: .*coverage threshold) .*(?:not met|not meet)",
        passed=rf"(?:[\w ]{{1,20}}: +|ok \| )?{SOME} (?:tests? )?passed\b(?!.*\b{SOME} (?:fail|err))",
    ),
    OutputFormat(
        runners="git",
        hint=r"fatal: |CONFLICT \(|! \[(?:remote )?rejected\]",
        passed=r"\[\S+ (?:\(root-commit\) )?[0-9a-f]{7,}\] |[0-9a-f]+\.\.+[0-9a-f]+ +\S+ -> "
        r"|\* \[new branch\]|Everything up-to-date|Successfully rebased|Already up to date",
    ),
    OutputFormat(
        hint=r"(?:.*: )?command not found\b|(?:[Ee]rror|ERROR): |Segmentation fault"
        r"|Exception in thread |Unhandled exception|Node\.js v\d|exit status [1-9]"
        r"|\S*python[\d.]*: No module named",
    ),
)
