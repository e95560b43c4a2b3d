"""Outside git, nothing says where a project ends. This tells a project from a folder of them."""

import os
import tempfile
from itertools import islice

from ai_memory.projects import rule
from ai_memory.projects.known import Known
from ai_memory.projects.sighting import Sighting
from ai_memory_hooks import locations
from ai_memory_hooks.capture.checkout import lineage, real_folder

_MOST_ENTRIES = 500
_NAMES_OF_COLLECTIONS = frozenset(
    """
    apps clients code coding customers desktop dev developer development documents downloads
    dropbox git github onedrive playground proj projects repos repositories sandbox scratch sites
    source sources src temp tmp work workspace workspaces www
    """.split()
)
_MANIFESTS = frozenset(
    """
    build.gradle cargo.toml composer.json gemfile go.mod mix.exs package.json pom.xml
    pyproject.toml setup.py
    """.split()
)


def enclosing_project_folder(known: Known, folder: str) -> str | None:
    """The nearest folder above that is a known project, unless it looks like a folder of them."""
    for parent in lineage(folder)[1:]:
        if _holds_everything(parent):
            return None
        seen = Sighting(parent)
        if seen.exists and rule.recognise(known, seen):
            return None if _is_collection(parent, folder) else parent
    return None


def _holds_everything(folder: str) -> bool:
    broad = (locations.home(), tempfile.gettempdir())
    is_at_or_above = any(locations.is_within(real_folder(each), folder) for each in broad)
    return is_at_or_above or os.path.dirname(folder) == folder


def _is_collection(parent: str, folder: str) -> bool:
    if os.path.basename(parent).lower() in _NAMES_OF_COLLECTIONS:
        return True
    files, subfolders = _listing(parent)
    if files & _MANIFESTS:
        return False
    if any(os.path.exists(os.path.join(parent, name, ".git")) for name in subfolders):
        return True
    if not files and len(subfolders) > 1:
        return True
    between = [each for each in lineage(folder) if not locations.is_within(parent, each)]
    return any(_listing(each)[0] & _MANIFESTS for each in between)


def _listing(folder: str) -> tuple[set[str], set[str]]:
    """The names of its files, in lower case, and of its subfolders. Hidden ones are left out."""
    try:
        with os.scandir(folder) as found:
            entries = [each for each in islice(found, _MOST_ENTRIES) if each.name[0] != "."]
            subfolders = {each.name for each in entries if each.is_dir()}
    except OSError:
        return set(), set()
    return {each.name.lower() for each in entries if each.name not in subfolders}, subfolders
