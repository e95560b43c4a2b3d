"""The demo's story: what Claude Code would send its hooks while it works on a small bug."""

from pathlib import Path

from ai_memory.common.git import git

GOAL = "Invoice totals are a cent off. Fix the rounding in billing.py and get the tests to pass."
CORRECTION = "No, don't change the test. Accounting wants round-half-up, so use Decimal."

_TEST_OUTPUT = """Exit code 1
..F                                                                      [100%]
=================================== FAILURES ===================================
_______________________________ test_half_a_cent _______________________________

    def test_half_a_cent():
>       assert str(total(["2.675"])) == "2.68"
E       AssertionError: assert '2.67' == '2.68'

test_billing.py:12: AssertionError
=========================== short test summary info ============================
FAILED test_billing.py::test_half_a_cent - AssertionError: assert '2.67' == '2.68'
1 failed, 2 passed in 0.03s"""

# What to show the viewer, the hook's event, and its payload.
Step = tuple[str, str, dict[str, object]]


def make_checkout(folder: Path) -> None:
    """A repository with one commit, and the half-made edit that the story leaves behind."""
    folder.mkdir()
    source = folder / "billing.py"
    source.write_text("def total(prices):\n    return round(sum(map(float, prices)), 2)\n")
    identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
    git(str(folder), "init", "--initial-branch=main", "--template=")
    git(str(folder), "add", ".")
    git(str(folder), *identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Add billing")
    source.write_text("from decimal import Decimal\n\n\n" + source.read_text())


def first_session() -> list[Step]:
    plan = [
        {"content": "Reproduce the failure", "status": "completed"},
        {"content": "Switch total() to Decimal with ROUND_HALF_UP", "status": "in_progress"},
        {"content": "Check the other callers of round()", "status": "pending"},
    ]
    return [
        ("", "SessionStart", {"source": "startup"}),
        (f"You:  {GOAL}", "UserPromptSubmit", {"prompt": GOAL}),
        (
            "      runs pytest -q: 1 failed",
            "PostToolUseFailure",
            {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "error": _TEST_OUTPUT},
        ),
        (
            "      proposes to change the test",
            "Stop",
            {"last_assistant_message": "Floats round 2.675 down. Shall the test expect 2.67?"},
        ),
        (f"You:  {CORRECTION}", "UserPromptSubmit", {"prompt": CORRECTION}),
        (
            "      makes a plan",
            "PostToolUse",
            {"tool_name": "TodoWrite", "tool_input": {"todos": plan}},
        ),
        (
            "      edits billing.py",
            "PostToolUse",
            {"tool_name": "Edit", "tool_input": {"file_path": "billing.py"}},
        ),
        ("      hits its usage limit", "StopFailure", {"error": "Usage limit reached"}),
    ]
