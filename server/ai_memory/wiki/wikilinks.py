"""Writes links between pages."""

import re

from ai_memory.projects.project import Project


def wikilink(project: Project, path: str, label: str) -> str:
    """A link by full path, which Obsidian cannot take for a namesake in another project."""
    label = " ".join(re.sub(r"[\[\]|]", " ", label).split())
    return f"[[{project}/{path[:-3]}|{label}]]"
