"""Reads a step's arguments: which runner it is, and what part of the project it checks."""

import re
from dataclasses import dataclass, field

from ai_memory.sessions.commands import nx, runners
from ai_memory.sessions.commands.runners import Purpose, Runner, TaskOperands
from ai_memory_hooks.capture.shell import SHELLS, program_name

INTERPRETERS = (*SHELLS, "python", "py", "node", "tsx", "ts-node", "ruby", "perl", "php")

_BY_NAME = {name: runner for runner in runners.RUNNERS for name in runner.names.split(",")}
_SHORT_COSMETIC = re.compile(r"-[qvxsl]+|-r[a-zA-Z]+|-[jn]\d+|-j\$.*")
_PLAIN_WORD = re.compile(r"[a-z][a-z:_-]*")
_BEFORE_CARGO_SUBCOMMAND = ("+", "-q", "--quiet", "--locked", "--offline", "--frozen")
_INLINE_CODE = ("-c", "-e", "-p", "-r", "-", "--eval")
# Their subcommands come in two words: `gh pr create`, `docker compose up`.
_GROUPS = ("gh", "glab", "aws", "gcloud", "docker compose", "go mod", "uv pip", "git worktree")
# They have subcommands such as `checkout` and `check-runs`, and check nothing.
_NEVER_CHECKS = ("git", "gh", "glab", "mkdir", "rm", "cp", "mv", "touch", "chmod", "ln", "rmdir")


@dataclass
class Call:
    """A program, told apart from its arguments."""

    name: str  # With its subcommand, as in `go test`.
    arguments: list[str]
    runner: Runner | None = None
    script: str = ""  # The file that it runs, if it is the project's own.
    is_inline_code: bool = False


@dataclass
class SortedArguments:
    operands: list[str] = field(default_factory=list)
    narrowing: set[str] = field(default_factory=set)
    widening: set[str] = field(default_factory=set)
    others: list[str] = field(default_factory=list)
    folder: str = ""


def call_of(words: tuple[str, ...]) -> Call:
    program = re.sub(r"^python[\d.]+$|(?<=\w)@.*", _plain_program, program_name(words[0]))
    arguments = list(words[1:])
    while program == "cargo" and arguments and arguments[0].startswith(_BEFORE_CARGO_SUBCOMMAND):
        arguments.pop(0)
    if program == "tofu":  # A fork, with the same subcommands and output.
        program = "terraform"
    if program == "terraform" and len(arguments) > 1 and arguments[0].startswith("-chdir="):
        arguments.append(arguments.pop(0))  # It stands before the subcommand.
    for length in (2, 1, 0):
        runner = _BY_NAME.get(" ".join([program, *arguments[:length]]))
        if runner:
            return _runner_call(program, runner, arguments[length:])
    if program in INTERPRETERS:
        return _interpreted(program, arguments)
    is_script = "/" in words[0].replace("\\", "/")
    return _named_by_subcommand(program, arguments, script=words[0] if is_script else "")


def _plain_program(match: re.Match[str]) -> str:
    return "python" if match[0].startswith("python") else ""


def _runner_call(program: str, runner: Runner, arguments: list[str]) -> Call:
    name = runner.names.partition(",")[0]
    if name == "npm" and arguments:
        if program == "yarn" and arguments[0] == "workspace" and len(arguments) > 2:
            arguments = ["--filter", *arguments[1:]]
        # `yarn jest` and `bun x.ts` run no script of the package.
        inner = call_of(tuple(arguments))
        if program != "npm" and inner.runner:
            return inner
        if program == "bun" and (arguments[0] == "-e" or re.search(r"\.[jt]sx?$", arguments[0])):
            return _interpreted(program, arguments)
    if name == "nx":
        arguments = nx.plain_arguments(arguments)
    return Call(name, arguments, runner)


def _interpreted(interpreter: str, arguments: list[str]) -> Call:
    """`python tools/x.py` is the same as `tools/x.py`."""
    if "--test" in arguments and f"{interpreter} --test" in _BY_NAME:
        others = [word for word in arguments if word != "--test"]
        return call_of((interpreter, "--test", *others))
    for place, word in enumerate(arguments):
        if word in _INLINE_CODE and not (word == "-e" and interpreter in SHELLS):
            break
        if not word.startswith("-") and program_name(word) not in INTERPRETERS:
            call = call_of((word, *arguments[place + 1 :]))
            call.script = "" if call.runner else word
            return call
    return Call(interpreter, arguments, is_inline_code=True)


def _named_by_subcommand(program: str, arguments: list[str], script: str) -> Call:
    while program == "git" and arguments[:1] in (["-C"], ["-c"]):
        arguments = arguments[2:]
    name = program
    while arguments and _PLAIN_WORD.fullmatch(arguments[0]) and name in (program, *_GROUPS):
        name, arguments = f"{name} {arguments[0]}", arguments[1:]
        if name not in _GROUPS and program in _GROUPS and arguments:
            name, arguments = f"{name} {arguments[0]}", arguments[1:]
    return Call(name, arguments, script=script)


def purpose_of(name: str) -> Purpose | None:
    """What a task or script checks, going by its name. None if it seems to be no check."""
    program, _, task = name.partition(" ")
    if program in _NEVER_CHECKS:
        return None
    words = set(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if "watch" in words:
        return None  # It ends only when it is stopped.
    if name == "rake":
        return Purpose.TEST  # The usual default task.
    if {"type", "check"} <= words:
        return Purpose.TYPES
    for purpose, known in runners.TASK_WORDS:
        if words.intersection(known.split()):
            return purpose
    if program in runners.BUILD_TOOLS and not words.intersection(runners.NOT_CHECKS.split()):
        return Purpose.BUILD if task in ("", "all") else Purpose.OTHER
    return None


def sort_arguments(words: list[str], runner: Runner) -> SortedArguments:
    found = SortedArguments()
    meanings = (
        ("narrowing", runner.narrowing),
        ("widening", runner.widening),
        ("folder", runner.folder),
        ("cosmetic", f"{runner.cosmetic} {runners.COSMETIC}"),
        ("narrowing", runners.NARROWING),
        ("other", f"{runners.VALUED} -p="),
    )
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        is_variable = runner.tasks is not TaskOperands.NONE and re.match(r"\w+=", word)
        if not word.startswith("-") and not is_variable:
            found.operands.append(word)
            continue
        option, value = re.split(r"[=:]|$", word, maxsplit=1)
        # `make test ONLY=x` most likely chooses a part.
        meaning = "narrowing" if is_variable else "other"
        if _SHORT_COSMETIC.fullmatch(word):
            meaning = "cosmetic"
        for its_meaning, listed in meanings:
            if option in listed.split() or f"{option}=" in listed.split():
                meaning = its_meaning
                if word == option and remaining and _takes(remaining[0], option, listed.split()):
                    value = remaining.pop(0)
                break
        _note_option(found, meaning, option, value)
    return found


def _takes(following: str, option: str, listed: list[str]) -> bool:
    if option in listed:  # Its value is optional, as in `make -j 4` and `--color always`.
        return following.isdigit() or following in ("always", "never", "auto", "true", "false")
    return not following.startswith("-")


def _note_option(found: SortedArguments, meaning: str, option: str, value: str) -> None:
    text = f"{option} {value}".strip()
    if meaning == "narrowing":
        found.narrowing.add(text)
    elif meaning == "widening":
        found.widening.add(text)
    elif meaning == "folder":
        found.folder = value
    elif meaning == "other":
        found.others.append(text)
