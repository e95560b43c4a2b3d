"""The text of a project's home page: a way into the project for someone browsing the vault."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from ai_memory.project import Project

_PAGES_PER_FOLDER = 25
_MAX_FOLDERS = 30
# What was chosen to be remembered comes before what was merely recorded.
_FOLDER_ORDER = {"_rules": 0, "decisions": 1, "gotchas": 2, "handoffs": 4, "sessions": 5}


def wikilink(project: Project, path: str, label: str) -> str:
    """A link by full path, which Obsidian cannot take for a namesake in another project."""
    label = " ".join(re.sub(r"[\[\]|]", " ", label).split())
    return f"[[{project}/{path[:-3]}|{label}]]"


def home_body(project: Project, mtimes: Mapping[str, int], title: Callable[[str], str]) -> str:
    folders = defaultdict(list)
    for path in mtimes:
        folders[path.partition("/")[0] if "/" in path else ""].append(path)
    lines = [f"# {project.name}", "", "ai-memory keeps this page up to date until you edit it."]
    for folder in sorted(folders, key=lambda name: (_FOLDER_ORDER.get(name, 3), name))[
        :_MAX_FOLDERS
    ]:
        paths = folders[folder]
        lines += ["", f"## {folder.strip('_').capitalize() or 'Pages'}", ""]
        newest = heapq.nlargest(_PAGES_PER_FOLDER, paths, key=mtimes.__getitem__)
        lines += (f"- {wikilink(project, path, title(path))}" for path in newest)
        if len(paths) > len(newest):
            lines.append(f"- and {len(paths) - len(newest):,} older")
    return "\n".join(lines)
