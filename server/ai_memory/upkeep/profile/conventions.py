"""What a checkout shows of how its owner works, by the names at its root and a few settings."""

import os
import re
from collections.abc import Collection, Iterator

from ai_memory.upkeep.families import family_of
from ai_memory.upkeep.profile.preference import Preference, path_for
from ai_memory.upkeep.staleness.sample import read

_STACK_OF_NAME = {
    "python": r"pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|Pipfile|.*\.py",
    "javascript": r"package\.json|tsconfig\.json|deno\.json|.*\.[cm]?[jt]sx?",
    "rust": r"Cargo\.toml",
    "go": r"go\.mod",
    "java": r"pom\.xml|build\.gradle(?:\.kts)?",
    "ruby": r"Gemfile",
    "php": r"composer\.json",
    "dotnet": r".*\.(?:sln|csproj)",
    "c": r"CMakeLists\.txt|.*\.(?:c|cpp)",
}
_CHOICE_OF_NAME = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
    "pom.xml": "maven",
    "gradlew": "gradle",
    "pytest.ini": "pytest",
    "biome.json": "biome",
    ".prettierrc": "prettier",
    ".prettierrc.json": "prettier",
}
_CHOICES_IN_FILE = {
    ".editorconfig": {
        "tabs": rb"\[\*\][^\[]*indent_style *= *tab",
        "spaces": rb"\[\*\][^\[]*indent_style *= *space",
    },
    "pyproject.toml": {
        "pytest": rb"\[tool\.pytest",
        "black": rb"\[tool\.black",
        "ruff": rb"\[tool\.ruff\.format",
    },
    "package.json": {"vitest": rb'"vitest" *:', "jest": rb'"jest" *:'},
    ".prettierrc": {"single quotes": rb'singleQuote"? *: *true'},
    ".prettierrc.json": {"single quotes": rb'singleQuote"? *: *true'},
}
_TEST_FILE = {
    "python": re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test)\.py"),
    "javascript": re.compile(r".*\.(?:test|spec)\.[cm]?[jt]sx?"),
}


def names_in(root: str) -> list[str]:
    try:
        return os.listdir(root)
    except (OSError, ValueError):
        return []


def stacks_of(names: Collection[str]) -> set[str]:
    listing = "\n".join(names)
    return {s for s, name in _STACK_OF_NAME.items() if re.search(f"(?m)^(?:{name})$", listing)}


def conventions(root: str, names: Collection[str]) -> Iterator[tuple[Preference, str]]:
    """Each with the file that shows it. Two lock files show nothing."""
    shown = {member: name for name, member in _CHOICE_OF_NAME.items() if name in names}
    for name in _CHOICES_IN_FILE.keys() & names:
        file = os.path.join(root, name)
        content = read(file) if os.path.isfile(file) else b""
        shown |= {m: name for m, sign in _CHOICES_IN_FILE[name].items() if re.search(sign, content)}
    families = [family_of(member) for member in shown]
    for family, (member, name) in zip(families, shown.items(), strict=True):
        if families.count(family) == 1:
            text = f"{family.name[0].upper()}{family.name[1:]}: {member}."
            yield Preference.choosing(family, member, text, is_general=False), name


def layout_shown_by(path: str) -> Preference | None:
    """Where tests go, if this is one."""
    stack = next((name for name, test in _TEST_FILE.items() if test.fullmatch(path)), None)
    if not stack or os.path.isabs(path):
        return None
    folder = next((name for name in path.split("/") if name in ("tests", "test", "__tests__")), "")
    place = f"in a `{folder}/` folder" if folder else "beside the code that they test"
    return Preference(
        subject=f"{stack} test layout",
        value=folder or "beside",
        text=f"Tests go {place}.",
        path=path_for("testing", f"{stack} test layout"),
        stack=stack,
    )
