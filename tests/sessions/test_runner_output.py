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
