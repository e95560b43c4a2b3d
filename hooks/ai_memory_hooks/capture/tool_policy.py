"""Applies `ignore_paths` to one tool call."""

import os

from ai_memory_hooks.agents.profile import Family
from ai_memory_hooks.capture.policy import DROP, KEEP, METADATA_ONLY, Decision, Policy
from ai_memory_hooks.capture.shell import simple_commands

_FILE_FAMILIES = (Family.READ, Family.EDIT, Family.PATCH)
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "sh", "bash", "zsh", "pwsh", "deno")
_INLINE_CODE_FLAGS = {"-c", "-lc", "-e", "-r", "--eval", "-Command", "eval", "<<"}
_MAX_WORDS = 200
_KEPT = Decision(KEEP, "It names no ignored path.")


def decide_tool(policy: Policy, family: str, paths: list[str], command: str) -> Decision:
    if family not in (*_FILE_FAMILIES, Family.SEARCH, Family.SHELL):
        return _KEPT
    if broken := policy.broken_marker:
        return Decision(METADATA_ONLY, f"{broken.path} is not valid: {broken.error}.")
    has_patterns = bool(policy.patterns())
    if family == Family.SHELL:
        return _decide_command(policy, command, has_patterns)
    if family == Family.SEARCH and has_patterns:
        return Decision(DROP, "A search may reach ignored paths.")
    if any(policy.ignores(path) for path in paths):
        return Decision(DROP, "It names an ignored path.")
    if has_patterns and not paths:
        return Decision(METADATA_ONLY, "Its paths cannot be read, and some paths are ignored.")
    return _KEPT


def _decide_command(policy: Policy, command: str, has_patterns: bool) -> Decision:
    commands = simple_commands(command)
    folders = [""]
    for words in commands:
        # With no patterns here, only a path that leaves this folder can meet any.
        names = [n for n in _names(words) if has_patterns or "/" in n or "\\" in n]
        for name in names[:_MAX_WORDS]:
            for folder in folders:
                if any(map(policy.ignores, _expanded(policy, os.path.join(folder, name)))):
                    return Decision(DROP, "It names an ignored path.")
        if has_patterns and len(names) > _MAX_WORDS:
            return Decision(METADATA_ONLY, "It has too many arguments to check.")
        if words[0] in ("cd", "pushd") and len(words) > 1:
            folders = ["", os.path.join(folders[-1], words[1])]
    if has_patterns and any(map(_is_opaque, commands)):
        return Decision(METADATA_ONLY, "What it reads cannot be told, and some paths are ignored.")
    return _KEPT


def _names(words: list[str]) -> list[str]:
    """What might be a path: each word, and the ends of `--file=x`, `@x` and `HEAD:x`."""
    tails = [word.rpartition(mark)[2] for word in words for mark in "=@:" if mark in word]
    tests = [word.partition("::")[0] for word in words if "::" in word]
    names = dict.fromkeys([*words, *tails, *tests])
    return [name for name in names if 0 < len(name) < 1024 and name.isprintable()]


def _expanded(policy: Policy, name: str) -> list[str]:
    if ("*" in name or "?" in name) and policy.patterns():
        from glob import iglob
        from itertools import islice

        return [name, *islice(iglob(name, root_dir=policy.folder), _MAX_WORDS)]
    return [name]


def _is_opaque(words: list[str]) -> bool:
    program = os.path.basename(words[0]).rstrip("0123456789.")
    runs_inline_code = program in _INTERPRETERS and not _INLINE_CODE_FLAGS.isdisjoint(words)
    # A test's parameters, the last exit code and this folder hide no path.
    plain = (word.partition("::")[0].replace("$?", "").replace("$PWD", ".") for word in words)
    return runs_inline_code or any(mark in word for word in plain for mark in "${[`")
