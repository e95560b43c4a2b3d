"""Reads the stack, the package manager and the usual commands out of a project's manifests."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ai_memory.common.json_object import Json

_CHORES = ("test", "check", "lint", "typecheck", "format", "fmt", "build", "dev", "start")
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_TOOLS = {
    "pytest": ("test", "pytest"),
    "ruff": ("lint", "ruff check"),
    "mypy": ("typecheck", "mypy"),
    "tox": ("every environment", "tox"),
}


@dataclass
class Stack:
    language: str = ""
    manager: str = ""
    description: str = ""
    dependencies: list[str] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)  # By purpose.


# Given a manifest's text and the names of the files beside it.
Reader = Callable[[str, set[str]], Stack]


def _pyproject(text: str, beside: set[str]) -> Stack:
    values = tomllib.loads(text)
    tools = values.get("tool", {})
    project = values.get("project") or tools.get("poetry", {})
    unlocked = next((name for name in ("uv", "poetry", "pdm") if name in tools), "pip")
    manager = next((m for lock, m in _PYTHON_LOCKS.items() if lock in beside), unlocked)
    install = {"pip": "pip install -e .", "uv": "uv sync"}.get(manager, f"{manager} install")
    prefix = "" if manager == "pip" else f"{manager} run "
    commands = {"install": install}
    for tool, (purpose, command) in _PYTHON_TOOLS.items():
        is_used = re.search(rf"[\"']{tool}\b|^{tool} *=", text, re.M) or f"{tool}.ini" in beside
        if tool in tools or is_used:
            commands[purpose] = prefix + command
    return Stack(
        f"Python {project.get('requires-python', '')}".strip(),
        manager,
        project.get("description", ""),
        _names(project.get("dependencies", ())),
        commands,
    )


def _requirements(text: str, beside: set[str]) -> Stack:
    if "pyproject.toml" in beside:
        return Stack()
    names = _names(line for line in text.splitlines() if line[:1].isalpha())
    commands = {"install": "pip install -r requirements.txt"}
    commands |= {"test": "pytest"} if "pytest" in names or "pytest.ini" in beside else {}
    return Stack("Python", "pip", "", names, commands)


def _package_json(text: str, beside: set[str]) -> Stack:
    package = json.loads(text)
    locked = next((manager for lock, manager in _NODE_LOCKS.items() if lock in beside), "npm")
    manager = package.get("packageManager", locked).partition("@")[0]
    is_typed = "tsconfig.json" in beside or "typescript" in package.get("devDependencies", ())
    scripts = [name for name in _CHORES if name in package.get("scripts", ())]
    return Stack(
        "TypeScript" if is_typed else "JavaScript",
        manager,
        package.get("description", ""),
        list(package.get("dependencies", ())),
        {"install": f"{manager} install"} | {name: f"{manager} run {name}" for name in scripts},
    )


def _cargo(text: str, beside: set[str]) -> Stack:
    values: Json = tomllib.loads(text)
    everywhere = " --workspace" * ("workspace" in values)
    description = values.get("package", {}).get("description")
    return Stack(
        "Rust",
        "cargo",
        description if isinstance(description, str) else "",
        list(values.get("dependencies") or values.get("workspace", {}).get("dependencies", ())),
        {"build": f"cargo build{everywhere}", "test": f"cargo test{everywhere}"},
    )


def _go_mod(text: str, beside: set[str]) -> Stack:
    version = "".join(re.findall(r"^go( \S+)", text, re.M)[:1])
    direct = re.findall(r"^(?:require |\t)(\S+) v\S+$", text, re.M)
    commands = {"build": "go build ./...", "test": "go test ./..."}
    return Stack(f"Go{version}", "go modules", "", direct, commands)


def _gemfile(text: str, beside: set[str]) -> Stack:
    gems = re.findall(r"^ *gem [\"']([\w-]+)", text, re.M)
    test = "rspec" if ".rspec" in beside or "rspec" in gems else "rake test"
    commands = {"install": "bundle install", "test": f"bundle exec {test}"}
    return Stack("Ruby", "bundler", "", gems, commands)


def _composer(text: str, beside: set[str]) -> Stack:
    package = json.loads(text)
    scripts = {name: f"composer {name}" for name in _CHORES if name in package.get("scripts", ())}
    commands = {"install": "composer install"} | scripts
    return Stack("PHP", "composer", "", list(package.get("require", ())), commands)


def _targets(runner: str) -> Reader:
    def read(text: str, beside: set[str]) -> Stack:
        targets = re.findall(r"^@?([\w-]+)[^:=\n]*:(?!=)", text, re.M)
        return Stack(commands={name: f"{runner} {name}" for name in _CHORES if name in targets})

    return read


def _by_convention(language: str, manager: str, test: str, wrapper: str = "") -> Reader:
    def read(text: str, beside: set[str]) -> Stack:
        command = f"./{wrapper} test" if wrapper in beside else test
        return Stack(language, manager, commands={"test": command})

    return read


def _names(requirements: Iterable[str]) -> list[str]:
    names = (re.split(r"[^\w.-]", requirement, maxsplit=1)[0] for requirement in requirements)
    return [name for name in dict.fromkeys(names) if name != "python"]


READERS: dict[str, Reader] = {
    "pyproject.toml": _pyproject,
    "requirements.txt": _requirements,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "Gemfile": _gemfile,
    "composer.json": _composer,
    "pom.xml": _by_convention("Java", "Maven", "mvn test", "mvnw"),
    "build.gradle": _by_convention("Java", "Gradle", "gradle test", "gradlew"),
    "build.gradle.kts": _by_convention("Kotlin or Java", "Gradle", "gradle test", "gradlew"),
    "mix.exs": _by_convention("Elixir", "mix", "mix test"),
    "Package.swift": _by_convention("Swift", "SwiftPM", "swift test"),
    "CMakeLists.txt": _by_convention("C or C++", "CMake", "ctest --test-dir build"),
    "Makefile": _targets("make"),
    "justfile": _targets("just"),
    "Justfile": _targets("just"),
}
