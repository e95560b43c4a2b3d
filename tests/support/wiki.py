"""A running wiki inside the test's own process."""

from ai_memory.common.broadcast import Broadcast
from ai_memory.projects.project import Project
from ai_memory.wiki.wiki import Wiki

SHOP = Project("default", "shop")


def started_wiki(folder, broadcast=None):
    """A wiki that has caught up and is watching. `changes` lists what it has announced."""
    folder.prepare()
    wiki = Wiki(folder, broadcast or Broadcast())
    wiki.changes = []
    wiki.on_change(lambda project, path: wiki.changes.append(f"{project.name}/{path}"))
    wiki.start()
    wiki.flush()
    return wiki


def save(folder, path, content):
    """Write a file of the shop project as an editor would."""
    file = folder.wiki / str(SHOP) / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file
