import shlex
import subprocess

import pytest

from tests.support.tools import need

EXPECTED = {
    "ai-memory hando": ["handoffs"],
    "ai-memory handoffs cl": ["claim"],
    "ai-memory --data-dir /x handoffs --a": ["--all"],
    "ai-memory setup --yes --agent claude": ["claude-code", "claude-desktop"],
    "ai-memory completions ": ["bash", "fish", "powershell", "zsh"],
    "ai-memory serve --enable": [],
}


def in_bash(script, line):
    words = shlex.join(line.split(" "))
    return (
        f". {script}; COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; _ai_memory\n"
        "echo ${COMPREPLY[@]}"
    )


def in_zsh(script, line):
    """`compadd` works only inside the line editor, so this one prints what it is given."""
    words = line.split(" ")
    return (
        "compdef() {}; compadd() { print -r -- ${(M)${(P)2}:#$PREFIX*} }\n"
        f". {script}; words=({shlex.join(words)}); CURRENT={len(words)}; PREFIX={words[-1]}\n"
        "_ai-memory"
    )


def in_fish(script, line):
    return f"complete -ec ai-memory; source {script}; echo (complete -C '{line}')"


def in_powershell(script, line):
    return (
        f". {script}; (TabExpansion2 '{line}' {len(line)}).CompletionMatches.ListItemText -join ' '"
    )


@pytest.mark.parametrize(
    ("shell", "program", "complete"),
    [
        ("bash", lambda: ["bash", "--norc"], in_bash),
        ("zsh", lambda: [need("zsh"), "-f"], in_zsh),
        ("fish", lambda: [need("fish"), "--no-config"], in_fish),
        ("powershell", lambda: [need("pwsh"), "-NoProfile"], in_powershell),
    ],
    ids=["bash", "zsh", "fish", "powershell"],
)
def test_the_shell_offers_commands_options_and_values(sandbox, shell, program, complete):
    command, script = program(), sandbox.home / "completions.ps1"
    script.write_text(sandbox.cli("completions", shell).stdout)
    source = "\n".join(complete(script, line) for line in EXPECTED)
    printed = subprocess.check_output([*command, "-c", source], text=True).splitlines()
    assert dict(zip(EXPECTED, (sorted(line.split()) for line in printed), strict=True)) == EXPECTED


def test_an_unknown_shell_is_told_the_known_ones(sandbox):
    done = sandbox.cli("completions", "csh", check=False)
    assert done.returncode and "powershell" in done.stderr
