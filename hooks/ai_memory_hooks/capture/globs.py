"""`ignore_paths` patterns: `*`, `?` and `**`, matched against a whole path."""

import os

from ai_memory_hooks import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_PATTERNS = 128
MAX_LENGTH = 1024
_UNSUPPORTED = "!{}[]()|^$%"


def fault_in_patterns(patterns: object) -> tuple[str, str] | None:
    """The first unusable pattern and the reason, if there is one."""
    if not isinstance(patterns, list) or not all(isinstance(item, str) for item in patterns):
        return "", "ignore_paths must be a list of strings"
    if len(patterns) > MAX_PATTERNS:
        return "", f"ignore_paths has more than {MAX_PATTERNS} patterns"
    for pattern in patterns:
        if not pattern.strip() or len(pattern) > MAX_LENGTH:
            return pattern, f"a pattern must have 1 to {MAX_LENGTH} characters"
        if "***" in pattern or ".." in _parts(pattern) or any(c in pattern for c in _UNSUPPORTED):
            return pattern, f"the pattern {pattern!r} may use only *, ? and **, and no .."
    return None


def matches(pattern: str, base: str, path: str) -> bool:
    """Whether an absolute path, or a folder that holds it, fits a pattern that starts at `base`."""
    if pattern.startswith(("~/", "~\\")):
        homes = {locations.home(), os.path.realpath(locations.home())}
        return any(matches(f"./{pattern[2:]}", home, path) for home in homes)
    # It may be a whole path, or be anchored at its folder as in `.gitignore`.
    if os.path.isabs(pattern) and base and matches(pattern, "", path):
        return True
    start, parts = _parts(base), _parts(path)
    if parts[: len(start)] != start:
        return False
    return _fits([*_parts(pattern), "**"], parts[len(start) :], "**", _name_fits)


def _parts(path: str) -> list[str]:
    path = locations.path_key(path)
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]


def _name_fits(pattern: str, name: str) -> bool:
    return _fits(list(pattern), list(name), "*", lambda wanted, found: wanted in ("?", found))


def _fits(
    pattern: list[str], items: list[str], star: str, one_fits: "Callable[[str, str], bool]"
) -> bool:
    """Wildcard matching with no backtracking: track each count of items consumed so far."""
    consumed = {0}
    for wanted in pattern:
        if not consumed:
            return False
        if wanted == star:
            consumed = set(range(min(consumed), len(items) + 1))
        else:
            consumed = {n + 1 for n in consumed if n < len(items) and one_fits(wanted, items[n])}
    return len(items) in consumed
