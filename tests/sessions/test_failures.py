"""Which failures are true now."""

import pytest

from tests.sessions.history import COMMIT, PROMPT, after, edited, ran, reverted, still_failing

PYTEST = "FAILED tests/a.py::test_tax - assert 100 == 108\n1 failed, 4 passed in 0.1s"
GO = "--- FAIL: TestTax (0.00s)\n    tax_test.go:9: got 1\nFAIL\nFAIL\tshop/cart\t0.1s"
GO_OK = "ok  \tshop/cart\t0.1s"
VITEST = " FAIL  src/a.test.ts > adds\n      Tests  1 failed | 1 passed (2)"
TSC = "src/a.ts(1,7): error TS2304: Cannot find name 'tax'."
CONFLICT = "CONFLICT (content): Merge conflict in a.py\nAutomatic merge failed; fix conflicts."
RED = ran("pytest -q", PYTEST, 1)


@pytest.mark.parametrize(
    ("part", "whole"),
    [
        ("./gradlew test --tests TollTest", "./gradlew test"),
        ("./gradlew :core:test --tests '*Toll*'", "./gradlew clean build --no-daemon"),
        ("mvn -q -Dtest=LiftTest -pl core test", "./mvnw -B verify"),
        ("ctest -R ring --output-on-failure", "ctest -j 4"),
        ("docker compose exec web pytest tests/a.py", "docker compose exec -T web pytest"),
        ("docker compose run --rm web sh -c 'pytest -k tax'", "docker compose exec web pytest"),
        ("dotnet test --filter Name~Berth", "dotnet test --no-build"),
        ("bundle exec rspec spec/a_spec.rb:3", "bin/rspec spec"),
        ("vendor/bin/phpunit --filter testFare", "php vendor/bin/phpunit"),
        ("php artisan test --filter Fare", "php artisan test"),
        ("python manage.py test shop.tests", "./manage.py test"),
        ("swift test --filter OarTests", "swift test"),
        ("xcodebuild test -scheme A -only-testing:T/x", "xcodebuild -scheme A test"),
        ("pnpm --filter web test", "pnpm -r test"),
        ("pnpm --filter web test", "cd apps/web && pnpm test"),
        ("yarn jest src/a.test.js -t adds", "npx jest"),
        ("bun test src/a.test.ts", "bun test"),
        ("node --test test/a.js", "node --test"),
        ("go test ./cart -run A", "go test -race ./cart -run 'A|B' -count=1"),
        ("cd cart && go test", "go test ./..."),
        ("go build ./cart", "go test ./..."),
        ("cargo test -p cart tax -- --nocapture", "cargo test --workspace"),
        ("pytest --lf", "pytest"),
        ("cargo +nightly test tax", "cargo --locked test"),
        ("cd build && ctest -R ring", "ctest --test-dir build"),
        ("ruby -Itest test/kiln_test.rb", "bundle exec rake test"),
        ("./gradlew :app:testDebugUnitTest", "./gradlew test"),
        ("sbt 'testOnly shop.CartSpec'", "sbt test"),
        ("dotnet test tests/Cart.csproj", "dotnet test Shop.sln"),
        ("meson test -C build ring", "meson test -C build"),
        ("./build/tests --gtest_filter=Ring.*", "./build/tests"),
        ("bats test/cli.bats", "bats test"),
        ("npx nx test web", "npx nx run-many -t test"),
        ("nx run web:test", "pnpm nx run-many --target=test --all --parallel 3"),
        ("nx test web --testFile a.spec.ts", "nx run-many -t lint test -p api web"),
        ("nx lint web", "nx run-many --targets=lint,test --projects=web,api"),
        ("nx affected -t test --base main", "nx run-many -t test"),
        ("nx test web", "nx run web:test"),
        ("flutter analyze lib/cart.dart", "fvm flutter analyze --no-pub"),
        ("terraform -chdir=infra test -filter=a.tftest.hcl", "cd infra && tofu test -no-color"),
        ("make test ONLY=ring", "make -j4 lint test"),
    ],
)
def test_the_whole_clears_a_part(part, whole):
    assert still_failing(ran(part, "boom", 1), ran(whole)) == []


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("./gradlew test", "./gradlew test --tests TollTest"),
        ("./gradlew test", "./gradlew build -x test"),
        ("./gradlew test", "./gradlew testDebugUnitTest"),
        ("sbt test", "sbt 'testOnly shop.CartSpec'"),
        ("mvn test", "mvn install -DskipTests"),
        ("ctest", "ctest -R ring"),
        ("docker compose exec web pytest", "docker compose exec api pytest"),
        ("pnpm --filter web test", "pnpm --filter api test"),
        ("pnpm --filter web test", "pnpm --filter web test a.test.ts"),
        ("nx test web", "nx test api"),
        ("nx test web", "nx test"),
        ("nx test web", "nx test web a.spec.ts"),
        ("nx test web", "nx run-many -t lint"),
        ("nx test web", "nx run-many -t test -p api"),
        ("nx test web", "nx run-many -t test --exclude web"),
        ("nx test web", "nx affected -t test"),
        ("nx run-many -t test", "nx test web"),
        ("flutter analyze", "flutter analyze --no-fatal-infos"),
        ("terraform -chdir=db validate", "terraform -chdir=web validate"),
        ("npm run test:integration", "npm test"),
        ("npx playwright test", "npm test"),
        ("pytest", "npm test"),
        ("go test -race ./...", "go test ./..."),
        ("SHOP_E2E=1 go test ./...", "go test ./..."),
        ("ruff check .", "flake8"),
        ("pytest", "pytest --version"),
        ("./gradlew test", "./gradlew test --help"),
        ("git push", "git push --dry-run"),
        ("bash deploy.sh", "bash -n deploy.sh"),
    ],
)
def test_another_run_does_not_clear_it(failed, passed):
    assert still_failing(ran(failed, "boom", 1), ran(passed)) == [failed]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail", "no tests ran in 0.01s"),
        ("pytest", "3 skipped in 0.01s"),
        ("go test ./...", "ok  \tshop/cart\t0.1s [no tests to run]"),
        ("cargo test", "running 0 tests\ntest result: ok. 0 passed; 0 failed"),
        ("npm test", "No tests found, exiting with code 0"),
        ("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"),
        ("rspec", "0 examples, 0 failures"),
        ("ctest", "No tests were found!!!"),
        ("pytest >/dev/null; ruff check .", "All checks passed!"),
        ("go test ./... | head -1", GO_OK),
        ("go test ./... | grep ^ok", GO_OK),
        ("(pytest && echo done) | wc -l", "7"),
        ("cargo test | tail -1", "    Finished `test` profile target(s) in 0.1s"),
        ("pytest &", ""),
        ("nx run-many -t test", " NX   No tasks were run"),
        ("terraform test", "Success! 0 passed, 0 failed."),
        ("terraform apply | head -20", "Plan: 1 to add, 0 to change, 0 to destroy."),
        ("flutter analyze | head -1", "Analyzing shop..."),
        ("make slow", "Command running in background with ID: b1"),
        ("make slow", "Command moved to background (PID: 12). Output hidden."),
        ("make slow", "cc a.c\nbash tool terminated command after exceeding timeout 120000 ms"),
    ],
)
def test_a_run_that_proves_nothing_clears_nothing(command, output):
    bare = command.strip("(").replace(">", "|").replace("&", "|").partition("|")[0].strip()
    assert still_failing(ran(bare, "boom", 1), edited("a.py"), ran(command, output)) == [bare]


@pytest.mark.parametrize(
    ("slip", "error", "variant"),
    [
        ("go test ./rows", "stat /p/rows: directory not found\nFAIL\t./rows", "go test ./db/rows"),
        ("go test ./rows", "stat /p/rows: directory not found\nFAIL\t./rows", "go test ./..."),
        ("pytest test/", "ERROR: file or directory not found: test/", "pytest tests/a.py"),
        ("npm run tests", 'npm error Missing script: "tests"', "npx vitest run"),
        ("pytest", "zsh:1: command not found: pytest", "uv run pytest tests/a.py"),
        ("git checkout -b x", "fatal: cannot lock ref: Operation not permitted", "git switch -c x"),
        ("git add dist/a.js", "The following paths are ignored:\ndist", "git add -f dist/a.js"),
        ("bundle exec rspec", "Could not locate Gemfile", "cd api && bundle exec rspec"),
        ("swift test", "error: Could not find Package.swift in this", "cd kit && swift test"),
        ("gradle test", "'/p' does not contain a Gradle build.", "cd app && gradle test"),
        ("php artisan test", "Could not open input file: artisan", "cd api && php artisan test"),
        ("cmake --build b", "Error: /p/b is not a directory", "cmake --build out"),
        ("git pull --rebase", CONFLICT, "git rebase --continue"),
    ],
)
def test_a_slip_lapses_when_a_variant_works(slip, error, variant):
    failures = after(ran(slip, error, 1), edited("a.py"), ran(variant))
    assert failures.open == []
    assert [failure.command.command for failure in failures.lapsed + failures.fixed] == [slip]


NO_MODULE = "ModuleNotFoundError: No module named 'shop'"
NOT_COLLECTED = f"E   {NO_MODULE}\nERROR tests/a.py\n1 error in 0.1s"


@pytest.mark.parametrize("rerun", ["uv run pytest tests", ".venv/bin/pytest -q tests/a.py"])
@pytest.mark.parametrize(
    "error",
    [
        "bash: pytest: command not found",
        "/usr/bin/python3: No module named pytest",
        NO_MODULE,
        NOT_COLLECTED,
        f"ImportError while loading conftest 'tests/conftest.py'.\nE   {NO_MODULE}",
    ],
)
def test_a_check_that_could_not_start_lapses_when_it_passes_in_another_environment(error, rerun):
    failures = after(ran("pytest", error, 1), ran(rerun, "3 passed in 0.1s"))
    assert (failures.open, failures.fixed) == ([], [])
    assert failures.lapsed[0].passed_with == rerun


@pytest.mark.parametrize(
    ("error", "rerun", "output"),
    [
        (NOT_COLLECTED, "uv run pytest tests/b.py", "3 passed in 0.1s"),
        (NOT_COLLECTED, "uv run pytest tests --ignore tests/a.py", "3 passed in 0.1s"),
        (NOT_COLLECTED, "uv run pytest tests | head -1", "collected 3 items"),
        (NO_MODULE, "uv run ruff check", "All checks passed!"),
        (f"E   {NO_MODULE}\n{PYTEST}", "uv run pytest tests/b.py", "3 passed in 0.1s"),
    ],
)
def test_a_broken_import_stays_until_it_is_seen_to_work(error, rerun, output):
    assert still_failing(ran("pytest", error, 1), ran(rerun, output)) == ["pytest"]


def test_a_wrong_folder_is_no_lesson():
    slip = ran("go test ./rows", "stat /p/rows: directory not found", 1)
    assert after(slip, edited("a.go"), ran("go test ./...", GO_OK)).fixed == []


def test_a_slip_neither_hides_nor_outlives_a_real_failure():
    slip = ran("pytest -q", "zsh: command not found: pytest", 127)
    assert after(RED, slip).open[0].command.errors[0].startswith("FAILED")
    assert still_failing(slip, ran("uv run pytest tests", PYTEST, 1)) == ["uv run pytest tests"]


def test_a_failed_test_that_quotes_a_slip_is_a_real_failure():
    output = "FAILED t.py::test_cli - unknown option '--x'\n1 failed in 0.1s"
    assert still_failing(ran("pytest", output, 1), ran("pytest u.py"), PROMPT, PROMPT) == ["pytest"]


@pytest.mark.parametrize(
    ("failed", "output", "passed"),
    [
        ("npx vitest run src/a.test.ts", VITEST, "pnpm test"),
        ("npm test", VITEST, "npx vitest run"),
        ("go test ./cart -run Tax", GO, "mise run test:ci"),
        ("pnpm compile", TSC, "pnpm check-types"),
        ("npx tsc --noEmit", TSC, "npm run check"),
        ("go run ./cmd/shop", "cart/tax.go:4:2: undefined: rate", "go build ./..."),
    ],
)
def test_the_same_check_by_another_road_ends_it(failed, output, passed):
    assert still_failing(ran(failed, output, 1), edited("a"), ran(passed)) == []


def test_a_compilers_newer_errors_replace_its_older_ones():
    older = ran("pnpm compile", TSC.replace("tax", "rate"), 2)
    assert still_failing(older, edited("src/a.ts"), ran("pnpm types", TSC, 2)) == ["pnpm types"]


def test_a_merge_conflict_ends_with_the_commit():
    merge = ran("git fetch && git merge origin/main", CONFLICT, 1)
    assert still_failing(merge, edited("a.py"), ran("git add a.py")) != []
    assert still_failing(merge, edited("a.py"), COMMIT) == []
    assert still_failing(merge, ran("git commit --no-edit")) == []


@pytest.mark.parametrize(
    "command",
    [
        "rm .git/index.lock",
        "sudo rm -rf build",
        "git reset --hard origin/main",
        "git push --force-with-lease",
        "git checkout -- .",
        "docker compose down -v",
        "kubectl -n shop delete pod web",
        "bin/rails db:drop",
        "Remove-Item -Recurse dist",
        "git checkout src/cart.py",
        "npx prisma db push --force-reset",
        "dotnet ef database drop",
        "mix ecto.reset",
        "alembic downgrade base",
        "pip uninstall -y shop",
        "vagrant destroy",
        "ssh staging 'rm -rf /srv/shop'",
        "helm status shop",
        "composer show monolog",
        "terraform state show aws_db.shop",
        "git diff-index --quiet HEAD",
        "pg_isready",
        "python -c 'import shop'",
        "npx tsx -e 'boom()'",
        "python /tmp/try.py",
        "curl -f localhost:3000/health",
        "sqlite3 shop.db 'select x'",
    ],
)
def test_a_destructive_command_or_a_probe_is_never_shown(command):
    failures = after(ran(command, "boom", 1))
    assert (failures.open, failures.lapsed) == ([], [])


@pytest.mark.parametrize(
    "line",
    [
        "rm -rf .cache && cd api && pytest -k 'a or b' 2>&1 | tail",
        "git checkout -- . ; cd api; pytest -k 'a or b'",
        "cat > api/t.py <<'EOF'\nEOF\ncd api && pytest -k 'a or b'",
    ],
)
def test_only_the_failed_step_is_shown_of_a_line_that_also_destroys(line):
    (failure,) = after(ran(line, PYTEST, 1)).open
    assert (failure.command.command, failure.command.folder) == ("pytest -k 'a or b'", "api")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git add dist/a.js", "The following paths are ignored by one of your .gitignore files:"),
        ("git commit -m 'Drop table users'", "Blocked by a hook"),
        ("./bin/shop list", "KeyError: 'port'"),
        ("alembic upgrade head", "relation exists"),
        ("python app.py", "Traceback (most recent call last):\nKeyError: 'port'"),
    ],
)
def test_any_other_failure_is_shown_until_the_work_moves_on(command, output):
    failed = ran(command, output, 1)
    assert still_failing(failed, ran("ls"), edited("a.py"), PROMPT) == [command]
    later = after(failed, PROMPT, ran("npm install"), ran("pytest"))
    assert (len(later.open), len(later.lapsed)) == (0, 1)


@pytest.mark.parametrize("command", ["mvn clean install", "make clean all", "go test list"])
def test_a_check_is_shown_whatever_words_it_has(command):
    assert still_failing(ran(command, "boom", 1)) == [command]


def test_a_check_stays_while_the_code_does():
    talk = [PROMPT, edited("README.md"), ran("ruff check ."), COMMIT] * 9
    assert still_failing(RED, *talk) == ["pytest -q"]


def test_a_check_lapses_once_changes_are_committed_and_the_user_goes_on():
    assert still_failing(RED, edited("a.py"), COMMIT) == ["pytest -q"]
    assert still_failing(RED, edited("a.py"), COMMIT, PROMPT) == []


def test_a_check_lapses_after_turns_of_other_changes():
    turn = [PROMPT, edited("b.py")]
    assert still_failing(RED, *turn * 3) == ["pytest -q"]
    assert still_failing(RED, *turn * 4) == []


def test_a_lapsed_check_that_passes_at_last_is_a_fix():
    failures = after(RED, edited("a.py"), COMMIT, PROMPT, ran("pytest"))
    assert (failures.lapsed, list(failures.fixed[0].edits)) == ([], ["a.py"])


@pytest.mark.parametrize(
    ("failed", "output", "narrower", "lapses"),
    [
        ("pytest", PYTEST, "pytest tests/a.py", True),
        ("pytest", PYTEST, "pytest -k test_tax", True),
        ("pytest", PYTEST, "pytest tests/b.py", False),
        ("pytest", PYTEST.replace("1 failed", "30 failed"), "pytest tests/a.py", False),
        ("go test ./...", GO, "go test ./cart", True),
        ("go test ./...", GO, "go test ./cart -run TestRate", False),
    ],
)
def test_a_check_whose_failed_tests_passed_lapses_at_the_next_prompt(
    failed, output, narrower, lapses
):
    so_far = [ran(failed, output, 1), edited("a.py"), ran(narrower)]
    assert still_failing(*so_far) == [failed]
    assert (still_failing(*so_far, PROMPT) == []) == lapses


def test_a_rerun_that_would_have_shown_the_errors_ends_them_but_is_no_fix():
    failed = ran("npx tsc", TSC, 2)
    failures = after(failed, edited("src/a.ts"), ran("npx tsc 2>&1 | grep -E 'error|warn' | head"))
    assert (failures.open, failures.fixed) == ([], [])
    assert still_failing(failed, ran("npx tsc 2>&1 | grep other.ts")) == ["npx tsc"]
    assert still_failing(failed, ran("npx tsc 2>&1 | grep -c error", "1")) == ["npx tsc"]


def test_a_failure_goes_with_its_file():
    assert still_failing(ran("pytest try_it.py", PYTEST, 1), ran("rm try_it.py")) == []
    assert still_failing(ran("python debug.py", "boom", 1), ran("rm -f debug.py")) == []


def test_what_ran_before_the_failed_step_of_a_chain_passed():
    chain = "ruff check . && pytest"
    assert still_failing(ran("ruff check .", "boom", 1), ran(chain, PYTEST, 1)) == [chain]


def test_runs_on_stashed_code_say_nothing():
    stash, pop = ran("git stash"), ran("git stash pop")
    assert still_failing(RED, stash, ran("pytest"), pop) == ["pytest -q"]
    assert still_failing(stash, RED, pop) == []
    assert still_failing(RED, stash, ran("git stash pop && pytest")) == []


def test_a_reverted_file_is_no_part_of_a_fix():
    edits = edited("setup.cfg", "a.py", "b.py")
    failures = after(RED, edits, reverted("setup.cfg"), ran("pytest"), reverted("b.py"))
    assert list(failures.fixed[0].edits) == ["a.py"]
