"""Turn the places that profiles name into paths on this machine."""

import glob
import os
import re
import sys
from pathlib import Path

from ai_memory_hooks import locations
from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.capture.checkout import find_checkout

_VARIABLE = re.compile(r"\$(\w+)")


def locate(agent: Agent, place: str) -> list[Path]:
    """The paths of the first candidate that applies. `agents.wiring` describes the notation."""
    for candidate in place.split("|"):
        platform, _, candidate = candidate.rpartition(":")
        values = {name: os.environ.get(name, "").strip() for name in _VARIABLE.findall(candidate)}
        if platform not in ("", sys.platform) or not all(values.values()):
            continue
        base, rest = _split_base(agent, candidate)
        rest = _VARIABLE.sub(lambda match: os.environ[match[1]].strip(), rest)
        if base is None:
            continue
        if "*" not in rest:
            return [base / rest]
        if matches := sorted(glob.glob(rest, root_dir=base)):
            return [base / match for match in matches]
    return []


def in_project(place: str) -> bool:
    return place.startswith("./")


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(locations.native_path(os.path.expanduser(path))))


def shown(path: Path) -> str:
    """The path as a user would type it."""
    home = locations.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


def _split_base(agent: Agent, candidate: str) -> tuple[Path | None, str]:
    first, _, rest = candidate.partition("/")
    if first == "~":
        return absolute(locations.home()), rest
    if first == ".":
        return Path(find_checkout(os.getcwd()).worktree), rest
    if first.startswith("$"):
        return absolute(os.environ[first[1:]].strip()), rest
    folders = locate(agent, agent.folder) if agent.folder else []
    return folders[0] if folders else None, candidate
