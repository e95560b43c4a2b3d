"""Names for things that give nothing away, and so need not be purged with them."""

import hashlib
import re

from ai_memory.projects.project import Project

# The front matter key under which a page made from other text lists the marks of its sources.
DERIVED_FROM = "derived_from"
MARK = re.compile(r"m[0-9a-f]{11}")


def mark(*parts: object) -> str:
    """Starts with a letter, so that YAML never reads it as a number."""
    text = "\0".join(map(str, parts)).encode(errors="replace")
    return "m" + hashlib.sha256(text).hexdigest()[:11]


def page_mark(project: Project, path: str) -> str:
    return mark("page", project, path)


def session_mark(key: str) -> str:
    return mark("session", key)


def project_mark(project: Project) -> str:
    return mark("project", project)
