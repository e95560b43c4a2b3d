"""Behind `| tail`, only a runner's output tells how it went."""

from pathlib import Path

import pytest

from ai_memory.sessions.commands.error_lines import pick_error_lines
from ai_memory.sessions.commands.outcome import judge
from ai_memory_hooks.capture.trimming import trim_output
from tests.sessions.history import after, ran

SAMPLES = Path(__file__).parent / "runner_output"
# The command, and what the lines picked from its failure must hold.
RUNS = {
    "biome": ("npx biome check .", ["src/oven.ts:3", "noDoubleEquals", "Use ==="]),
    "bun": ("bun test", ["cools down", "Expected: 180", "Received: 200", "oven.test.ts:4"]),
    "cmake": ("cmake -S . -B b", ["CMakeLists.txt:3", "FindGizmo.cmake"]),
    "ctest": ("ctest --test-dir b", ["ring_wraps", "ring.c:31: wanted 0 got 8"]),
    "dotnet": ("dotnet test", ["LongShipTakesTwo", "Expected: 2", "Actual:   1", "BerthTests.cs"]),
    "eslint": ("npx eslint .", ["cart.js", "'ghost' is not defined", "till.js", "'idle'"]),
    "flutter": ("flutter analyze", ["Undefined name 'rate'", "lib/cart.dart:12:9"]),
    "gradle": ("./gradlew test", ["nightRateIsHalved", "<6> but was: <12>", "TollTest.kt:19"]),
    "minitest": ("bin/rails test", ["test_glaze_melts", "1200", "900", "kiln_test.rb:9"]),
    "mise": ("mise run lint", ["rows/scan.go:31", "errcheck"]),
    "mvn": ("mvn -q test", ["stopsAtTop", "expected:<9> but was:<10>", "LiftTest.java"]),
    "mypy": ("uv run mypy .", ["toll.py:2", "toll.py:3"]),
    "nodetest": ("node --test", ["rounds up", "expected: 3", "actual: 2", "a.test.js"]),
    "phpunit": ("vendor/bin/phpunit", ["testChildPaysHalf", "500", "FareTest.php:5", "'outer'"]),
    "pnpm": ("pnpm --filter web test", ["sorts by price", "3 to be 2", "menu.test.ts:8"]),
    "rspec": ("bundle exec rspec", ["second day", "expected: 9", "got: 8", "locker_spec.rb:3"]),
    "swift": ("swift test", ["testStroke", '("28") is not equal to ("30")', "OarTests.swift:12"]),
    "terraform": ("terraform validate", ["Unsupported argument", "main.tf line 4", "buckett"]),
    "terraformtest": ("terraform test", ["is_small", "size.tftest.hcl line 5", '"large"']),
    "turbo": ("npx turbo run build", ["src/menu.ts(4,7)", "TS2322"]),
}
WITH_A_PASS = sorted(file.name.partition(".")[0] for file in SAMPLES.glob("*.passed.txt"))


def tail(name):
    return "\n".join((SAMPLES / name).read_text(encoding="utf-8").splitlines()[-40:])


@pytest.mark.parametrize("runner", RUNS)
def test_a_red_run_through_a_pipe_fails_with_its_test_values_and_file(runner):
    command, wanted = RUNS[runner]
    (failure,) = after(ran(f"{command} 2>&1 | tail -40", tail(f"{runner}.failed.txt"))).open
    errors = "\n".join(failure.command.errors)
    assert [part for part in wanted if part not in errors] == []
    assert failure.kind == "check"


@pytest.mark.parametrize("runner", WITH_A_PASS)
@pytest.mark.parametrize("wrapper", ["", "docker compose exec -T web ", "mise exec -- ", "rtk "])
def test_a_green_run_through_a_pipe_clears_it(runner, wrapper):
    command = RUNS[runner][0]
    failures = after(
        ran(command, tail(f"{runner}.failed.txt"), 1),
        ran(f"{wrapper}{command} 2>&1 | tail -40", tail(f"{runner}.passed.txt")),
    )
    assert (failures.open, len(failures.fixed)) == ([], 1)


@pytest.mark.parametrize("runner", RUNS)
def test_a_red_sign_beats_a_green_one(runner):
    output = f"12 passed in 0.3s\n{tail(f'{runner}.failed.txt')}\nok  \tshop/cart\t0.1s"
    assert judge("make check | tail -99", output, 0, reported_failure=False) == "failed"


def test_a_failure_in_the_middle_of_a_long_output_keeps_its_values():
    noise = "ok  \tshop/user\t0.002s\n" * 1000
    failure = "--- FAIL: TestTax (0.00s)\n    cart_test.go:12: got 100, want 108\n"
    lines = pick_error_lines(trim_output(noise + failure + noise))
    assert "cart_test.go:12: got 100, want 108" in lines


# The command, the end of a red run, a line that must be picked from it, and the end of a green run.
VERDICTS = [
    ("tox", "3 passed in 1s\n  lint: FAIL code 1 (1 seconds)", "lint", "  congratulations :)"),
    ("nox", "3 passed in 1s\nnox > * lint: failed", "lint", "3 passed in 1s"),
    ("ant test", "[junit] Test CartTest FAILED\nBUILD SUCCESSFUL", "CartTest", "BUILD SUCCESSFUL"),
    (
        "npx jasmine",
        "1) cart adds\n  Message:\n    Expected 2 to be 3.\n\n2 specs, 1 failure\nFinished\nSeed 1",
        "Expected 2 to be 3",
        "2 specs, 0 failures",
    ),
    (
        "npx ng test",
        "Chrome 120 (Linux) Cart adds FAILED\nTOTAL: 1 FAILED, 2 SUCCESS",
        "Cart adds",
        "TOTAL: 3 SUCCESS",
    ),
    (
        "bundle exec cucumber",
        "cucumber features/a.feature:3 # Scenario: adds\n\n2 scenarios (1 failed, 1 passed)",
        "a.feature:3",
        "2 scenarios (2 passed)",
    ),
    (
        "bazel test //...",
        "//cart:test  FAILED in 0.3s\n\nExecuted 1 out of 1 test: 1 fails locally.",
        "//cart:test",
        "Executed 1 out of 1 test: 1 test passes.",
    ),
    ("meson test", "1/1 ring  FAIL  0.01s\n\nOk:  0\nFail:  1", "ring", "Ok:  1\nFail:  0"),
    (
        "make test",
        "a.c:9:test_ring:FAIL: Expected 3 Was 2\n2 Tests 1 Failures 0 Ignored",
        "Expected 3 Was 2",
        "2 Tests 0 Failures 0 Ignored\nOK",
    ),
    (
        "prove t",
        "#   Failed test 'adds'\n#   at t/a.t line 4.\nResult: FAIL",
        "a.t",
        "Result: PASS",
    ),
    ("phpcs", "FILE: a.php\nFOUND 1 ERROR AFFECTING 1 LINE\n 3 | ERROR | No doc", "No doc", ""),
    ("cargo fmt --check", "Diff in src/a.rs:3:\n-fn a(){}\n+fn a() {}", "src/a.rs", ""),
    ("shellcheck a.sh", "In a.sh line 3:\necho $x\n     ^-- SC2086: Quote it.", "SC2086", ""),
]


@pytest.mark.parametrize(("command", "red", "wanted", "green"), VERDICTS)
def test_less_common_runners_fail_and_pass_through_a_pipe(command, red, wanted, green):
    piped = f"{command} 2>&1 | tail -40"
    (failure,) = after(ran(piped, red)).open
    assert wanted in "\n".join(failure.command.errors)
    assert after(ran(piped, red), ran(piped, green)).open == []


PLAIN_ERROR = 'Error: Unsupported argument\n\n  on main.tf line 4, in resource "a" "b":'
INITIALIZED = "Terraform has been successfully initialized!"
ONE_INFO = "   info • Unused import • lib/a.dart:1:8 • unused\n\n1 issue found. (ran in 1.2s)"


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("terraform validate -no-color | tail", PLAIN_ERROR, "failed"),
        ("terraform plan | tail", tail("terraform.failed.txt"), "failed"),
        ("terraform plan -out=next | tail", "Saved the plan to: next", "passed"),
        ("tofu -chdir=infra apply | tail", "Apply complete! Resources: 1 added.", "passed"),
        ("terraform init | tail", INITIALIZED, "passed"),
        ("terraform init && terraform apply | head -1", INITIALIZED, "unknown"),
        ("terraform init && terraform validate | head -1", INITIALIZED, "unknown"),
        ("flutter analyze | tail", ONE_INFO, "failed"),
        ("flutter analyze --no-fatal-infos | tail", ONE_INFO, "unknown"),
        ("flutter analyze --no-fatal-infos", ONE_INFO, "passed"),
        ("dart analyze | tail", "  error - a.dart:1:8 - Undefined name - undefined", "failed"),
    ],
)
def test_terraform_and_the_dart_analyzer_are_judged_by_their_output(command, output, outcome):
    assert judge(command, output, 0, reported_failure=False) == outcome
