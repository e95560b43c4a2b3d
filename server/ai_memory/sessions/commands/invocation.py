"""Tells when two command lines run the same thing, and when one run includes another."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ai_memory_hooks.capture.shell import REDIRECTIONS, is_lookup, simple_commands

_LAUNCHERS = re.compile(
    r"(?:(?:\w+=\S*|time|sudo|env|nice|npx(?: -y| --yes)?|bunx|uvx|timeout \S+|python -m"
    r"|(?:uv|poetry|pdm|hatch|pipenv) run|(?:pnpm|npm|yarn|bundle) exec"
    r"|(?:--(?:extra|with|group|python|package|project)|-p) \S+|--[\w=-]+) )+"
)
_SAME_PROGRAM = {"py": "python", "py.test": "pytest", "pnpm": "npm", "yarn": "npm", "bun": "npm"}
_HAS_SUBCOMMANDS = frozenset("cargo go npm make just ruff dotnet mvn gradle gradlew git".split())
# With no arguments these run everything, and with some, a part.
_SELECTIVE = re.compile(
    r"pytest|jest|vitest|unittest|rspec|mocha|mypy|eslint|ruff .*|(?:cargo|go|npm|dotnet) test"
    r"|go (?:build|vet)"
)
_CHECKS = re.compile(r"test|tsc|lint|check|build|clippy|make|tox|nox|pyright")
_COSMETIC = re.compile(
    r"-[qvxsl]+|-r[a-zA-Z]+|--|-count=1|--(?:quiet|verbose|silent|nocapture|no-header|exitfirst|run"
    r"|runInBand|no-fail-fast|disable-warnings|pretty|(?:no-)?color\S*|(?:tb|maxfail|reporter"
    r"|durations|capture|watch|watchAll)=\S+)"
)
_COSMETIC_WITH_VALUE = ("--tb", "--maxfail", "--reporter", "--color", "-n")
_FILTERS = ("-k", "-m", "-t", "-run", "-p", "--filter", "--testNamePattern", "--test", "--package")
_EVERYTHING = (".", "...", "run")


@dataclass(frozen=True)
class Invocation:
    runner: str
    folder: str
    targets: frozenset[str]
    options: tuple[str, ...]

    @property
    def is_check(self) -> bool:
        """A test, build or lint run, as opposed to any other command."""
        return bool(_SELECTIVE.fullmatch(self.runner) or _CHECKS.search(self.runner))

    @property
    def is_throwaway(self) -> bool:
        """Code typed on the command line, which nobody will run again."""
        inline = self.options[:1] in ((), ("-c",), ("-e",), ("-",))
        return inline and self.runner in ("python", "node", "ruby", "perl")

    def includes(self, other: "Invocation") -> bool:
        """Whether this run passing means that the other would pass."""
        if (self.runner, self.folder, self.options) != (other.runner, other.folder, other.options):
            return False
        filters = {target for target in self.targets if target.startswith("-")}
        places = self.targets - filters
        theirs = [target for target in other.targets if not target.startswith("-")]
        covered = bool(theirs) and all(self.reaches(target) for target in theirs)
        return filters <= other.targets and (not places or covered)

    def reaches(self, test: str) -> bool:
        return any(test == t or test.startswith((f"{t}/", f"{t}::")) for t in self.targets)

    def is_akin_to(self, other: "Invocation") -> bool:
        """The same command, or the same checker on more or less of the project."""
        return self == other or (self.runner == other.runner and self.is_check)


@lru_cache(maxsize=1024)
def invocations(command: str, folder: str = "") -> tuple[Invocation, ...]:
    """What a command line really runs, without its `cd`, pipes and launchers."""
    found = []
    for words in simple_commands(command):
        words = _without_redirections(words)
        if len(words) > 1 and words[0] == "cd":
            folder = posixpath.normpath(posixpath.join(folder, words[1])).removesuffix(".")
        elif words and not is_lookup(words) and words[0] not in ("source", ".", "export", "tee"):
            found.append(_parse(words, folder))
    return tuple(found)


def written_files(command: str) -> list[str]:
    """Files that a command plainly edits: `cat > x`, `tee x` and `sed -i s/a/b/ x`."""
    files = []
    for words in simple_commands(command):
        if words[0] == "cd":  # Later paths would be relative to somewhere else.
            break
        if words[0] in ("cat", "echo", "printf"):
            files += [name for mark, name in pairwise(words) if mark in (">", ">>")]
        elif (words[0] == "tee" and "<<" in words) or (words[0] == "sed" and "-i" in words):
            files += _without_redirections(words)[1:][-1:]
    return [name for name in files if not name.startswith(("/dev/", "$", "-"))]


def _parse(words: list[str], folder: str) -> Invocation:
    launcher = _LAUNCHERS.match(" ".join(_program(word).replace(" ", "_") for word in words))
    first, *arguments = words[launcher[0].count(" ") if launcher else 0 :]
    runner = _SAME_PROGRAM.get(_program(first), _program(first))
    if runner == "npm" and arguments[:1] == ["run"]:
        arguments = arguments[1:]
    if runner in _HAS_SUBCOMMANDS and arguments and not arguments[0].startswith("-"):
        runner, arguments = f"{runner} {arguments[0]}", arguments[1:]
    if not _SELECTIVE.fullmatch(runner):
        options = [word for word in arguments if not _COSMETIC.fullmatch(word)]
        return Invocation(runner, folder, frozenset(), tuple(options))
    targets, options = set(), []
    if runner.startswith("go ") and not any(
        word.startswith(".") or "/" in word for word in arguments
    ):
        options.append("this package")  # Go alone takes no arguments to mean one folder.
    remaining = iter(arguments)
    for word in remaining:
        if word in _COSMETIC_WITH_VALUE:
            next(remaining, None)
        elif word in _FILTERS:
            targets.add(f"{word} {next(remaining, '')}")
        elif word.startswith("-"):
            options += [] if _COSMETIC.fullmatch(word) else [word]
        elif (target := posixpath.normpath(word)) not in _EVERYTHING:
            targets.add(target.removesuffix("/..."))
    return Invocation(runner, folder, frozenset(targets), tuple(sorted(options)))


def _program(word: str) -> str:
    if "=" in word:
        return word
    name = re.split(r"[/\\]", word)[-1].removesuffix(".exe")
    return re.sub(r"^python[\d.]+$", "python", name)


def _without_redirections(words: list[str]) -> list[str]:
    before = ["", *words]
    return [
        word
        for word, previous in zip(words, before, strict=False)
        if word not in REDIRECTIONS and previous not in REDIRECTIONS
    ]
