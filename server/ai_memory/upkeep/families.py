"""Tools and styles of which a project takes one."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    name: str
    members: str
    category: str = "tools"
    stack: str = ""  # Empty where it holds for any.


FAMILIES = (
    Family("JavaScript package manager", "npm|pnpm|yarn|bun", stack="javascript"),
    Family("Python package manager", "pip|uv|poetry|pdm|pipenv|conda", stack="python"),
    Family("Java build tool", "maven|gradle", stack="java"),
    Family("JavaScript test runner", "jest|vitest|mocha", "testing", "javascript"),
    Family("Python test runner", "pytest|unittest", "testing", "python"),
    Family("Python formatter", "black|ruff|yapf|autopep8", "style", "python"),
    Family("JavaScript formatter", "prettier|biome|dprint", "style", "javascript"),
    Family("JavaScript bundler", "webpack|vite|parcel", stack="javascript"),
    Family("database", "postgresql|mysql|mariadb|sqlite|mongodb", "stack"),
    Family("indentation", "tabs|spaces", "style"),
    Family("quotes", "single quotes|double quotes", "style"),
)
_FAMILY_OF = {member: family for family in FAMILIES for member in family.members.split("|")}
MEMBER = re.compile(rf"(?<![a-z0-9_./-])(?:{'|'.join(_FAMILY_OF)})(?![a-z0-9_/-]|\.[a-z])")
_TURNED_DOWN = re.compile(
    rf"(?:,? (?:and |but )?(?:not|never)|instead of|rather than|over|from|而不是|而非|不用) ?"
    rf"{MEMBER.pattern}"
)


def plain(sentence: str) -> str:
    """In lower case, and without the alternatives that the sentence turns down."""
    text = re.sub(r"\bpostgres\b", "postgresql", sentence.lower().replace("`", ""))
    return _TURNED_DOWN.sub("", text) if len(MEMBER.findall(text)) > 1 else text


def choice_in(text: str) -> tuple[Family, str] | None:
    """The one member that a `plain` sentence names."""
    named = set(MEMBER.findall(text))
    return (_FAMILY_OF[member := named.pop()], member) if len(named) == 1 else None


def family_of(member: str) -> Family:
    return _FAMILY_OF[member]
