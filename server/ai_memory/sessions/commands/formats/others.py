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
    OutputFormat(
        runners="dart analyze",
        purpose=Purpose.LINT,
        error=r"error [•-] .*\.dart:\d+:\d+",
        # Whether lesser issues fail the run depends on its options.
        hint=rf"warning [•-] .*\.dart:\d+:\d+|{SOME} issues? found\. \(ran in ",
        passed=r"No issues found!",
        picks=(
            Pick(r"^\d+ issues? found\.", 1),
            Pick(r"^\s*error [•-] ", 6),
            Pick(r"^\s*warning [•-] ", 3),
            Pick(r"^\s*info [•-] ", 2),
        ),
    ),
    OutputFormat(
        runners="terraform test",
        purpose=Purpose.TEST,
        failed=r"Failure! \d+ passed, \d+ failed",
        error=r'run ".*"\.\.\. fail$',
        passed=rf"Success! {SOME} passed, 0 failed",
        test_name=r'run "(.*)"\.\.\. fail$',
        test_place=r"(\S+\.tftest\.hcl)\.\.\. fail$",
        picks=(Pick(r"\.\.\. fail$", 4), Pick(r"^Failure! ", 1)),
    ),
    OutputFormat(  # Any subcommand's errors: in a frame, or with `-no-color` without one.
        runners="terraform",
        error=r"│ Error: (?!.*│$)|Error: .*\n+(?:with .*\n)?on \S+\.(?:tf|tfvars|hcl) line \d",
        picks=(
            Pick(r"^(?:│ )?Error: ", 3),
            Pick(r"^│? +on \S+ line \d", 3, r"│? +\d+: ", 1),
            Pick(r"^│ +│ \S", 2),
        ),
    ),
    OutputFormat(
        runners="terraform validate",
        purpose=Purpose.TYPES,
        passed=r"Success! The configuration is valid",
    ),
    OutputFormat(  # `Plan: 1 to add` is no sign, since `apply` prints it before it begins.
        runners="terraform plan",
        purpose=Purpose.BUILD,
        passed=r"Note: You didn't use the -out option|Saved the plan to: |No changes\. Your infra",
    ),
    OutputFormat(runners="terraform apply", purpose=Purpose.BUILD, passed=r"Apply complete! "),
    OutputFormat(
        runners="terraform init",
        purpose=Purpose.BUILD,
        passed=r"(?:Terraform|OpenTofu) has been successfully initialized",
    ),
)
