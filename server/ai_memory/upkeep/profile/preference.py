"""One way of working, and the sign that it is the user's."""

from dataclasses import dataclass

from ai_memory.common.names import slug
from ai_memory.projects.project import Project
from ai_memory.upkeep.families import Family

FOLDER = "profile/"


@dataclass(frozen=True, kw_only=True)
class Preference:
    subject: str  # Preferences with one subject replace each other.
    value: str
    text: str
    path: str
    stack: str = ""  # Empty where it fits any.
    is_general: bool = False  # The user said it of themselves, or of all their projects.

    @classmethod
    def choosing(cls, family: Family, member: str, text: str, *, is_general: bool) -> "Preference":
        return cls(
            subject=family.name,
            value=member,
            text=text,
            path=path_for(family.category, family.name),
            stack=family.stack,
            is_general=is_general,
        )


@dataclass(frozen=True)
class Evidence:
    preference: Preference
    project: Project
    session: str
    at: float
    file: str = ""  # The file that shows it. With none, the user said it.


def path_for(category: str, name: str) -> str:
    return f"{FOLDER}{category}/{slug(name)}.md"
