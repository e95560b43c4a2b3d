"""What a command line is taken to do."""

import random

import pytest

from ai_memory.sessions.commands.invocation import invocations, may_write, written_files
from ai_memory.sessions.commands.outcome import judge
from ai_memory_hooks.capture.shell import is_lookup, simple_commands, without_heredocs
from tests.sessions.history import after, ran


def keeps_no_output(command):
    return all(map(is_lookup, simple_commands(command)))


@pytest.mark.parametrize(
    "command",
    [
        "rtk grep walnut src",
        "rtk git -C web status",
        "gh pr view",
        "gh -R a/b run view 7 --log",
        "sudo lsof -i :3000",
        "git check-ignore x",
        "git config --get user.name",
        "git stash list",
        "command -v cargo",
        "LC_ALL=C timeout 5 grep x y",
        "ROOT=$(go env GOPATH); sed -n 1,9p $(git rev-parse --show-toplevel)/a.go",
        "diff <(sort a) <(sort b) &> /dev/null",
        "find . -name '*.py' | xargs -n 1 wc -l",
        "docker compose -f dev.yml logs web",
        "npm ls react",
        "bash -lc 'cat a.py | head'",
        "Get-Content a.py | Select-Object -First 80",
        "$env:PAGER='cat'; git log",
        "(Get-Content a.py)[10..20]",
        "$lines = Get-Content a.py; $lines[0..9]",
        "gci -Recurse | Where-Object { $_.Length -gt 9 } | Format-Table",
        "powershell.exe -NoProfile -Command Get-Content a.py",
    ],
)
def test_a_lookup_is_no_failure_and_its_output_is_not_kept(command):
    assert keeps_no_output(command)
    assert judge(command, "", 1, reported_failure=True) == "lookup"
    assert not may_write(command)


@pytest.mark.parametrize(
    "command",
    ["bin/test", "ls | xargs go test", "rtk test cargo test", "gh pr create", "git stash", "$PY x"],
)
def test_other_commands_keep_their_output(command):
    assert not keeps_no_output(command)


@pytest.mark.parametrize(
    "command",
    [
        "@'\nfirst's secret\n'@ | Set-Content x.py",
        '@"\r\nsecret\r\n"@ | Set-Content -Encoding utf8 -Path x.py',
        "Set-Content x.py -Value @'\ncat <<EOF\nsecret\n'@",
        "$text = @'\nsecret\n'@\nSet-Content x.py $text",
    ],
)
def test_a_here_string_is_not_kept(command):
    kept = without_heredocs(command)
    assert "secret" not in kept
    assert written_files(kept) == ["x.py"]


@pytest.mark.parametrize("command", ['run "$@"\npytest', "echo 'mail me @'\npytest"])
def test_an_at_sign_in_a_string_opens_nothing(command):
    assert without_heredocs(command) == command


@pytest.mark.parametrize(
    ("command", "could"),
    [
        ("pytest -q 2>&1 | tee /tmp/log | tail", False),
        ("source .venv/bin/activate && mypy && ruff format --check", False),
        ("cd web && npm test > /dev/null", False),
        ("git add -A && git commit -m x && git push", False),
        ("ruff format .", True),
        ("ruff check --fix", True),
        ("npx jest -u", True),
        ("npm run lint", True),
        ("gofmt -l -w .", True),
        ("git apply x.patch", True),
        ("git restore a.py", True),
        ("sed -Ei s/a/b/ a.py", True),
        ("grep -l a . | xargs perl -pi -e s/a/b/", True),
        ("find . -name '*.orig' -delete", True),
        ("echo x > a.py", True),
        ("python - <<'EOF'", True),
        ("echo $(./generate.sh)", True),
        ("frobnicate", True),
    ],
)
def test_whether_a_command_could_change_files(command, could):
    assert may_write(command) == could


@pytest.mark.parametrize("command", ["git checkout main", "mkdir test", "make clean", "npm ci"])
def test_what_only_sounds_like_a_check(command):
    assert [run.is_check for run in invocations(command)] == [False]


def test_any_line_can_be_read():
    pieces = (
        "pytest go test npm run make git stash rm cd bash -c docker compose exec uv python -m -k "
        "--filter -- env timeout xargs rtk echo head $? && || | ; & ( ) $( <( ' \" @' '@ > 2>&1 "
        "<< X=1 = $x \\ . / '' { } yarn workspace bun node --test --help"
    ).split()
    chance = random.Random(7)
    for _ in range(1500):
        line = chance.choice([" ", " ", "\n"]).join(chance.choices(pieces, k=chance.randint(0, 7)))
        failures = after(ran(line, "error: boom", 1), ran(line), ran(line, "boom", None))
        assert len(failures.open) <= 2, line
        if keeps_no_output(line):
            assert failures.open == [], line
        assert may_write(line) or not written_files(line) or "/" in line, line
