import json

import pytest

from ai_memory.common.broadcast import Broadcast
from ai_memory.projects.project import Project
from ai_memory.search.query import Query
from ai_memory.search.search import Search
from ai_memory.wiki.wiki import Wiki

SHOP = Project("default", "shop")


class Library:
    """A real wiki and its search, without a server."""

    def __init__(self, folder):
        self.folder = folder
        self.broadcast = Broadcast()
        folder.prepare()
        self.open()

    def open(self):
        self.wiki = Wiki(self.folder, self.broadcast)
        self.search = Search(self.folder, self.wiki, self.broadcast)
        self.search.start()

    def write(self, path, body, project=SHOP, **meta):
        assert self.wiki.write(project, path, body, author="test", meta=meta)

    def hits(self, text="", **options):
        return self.search.search(Query(text=text, **{"projects": (SHOP,), **options}))

    def paths(self, text="", **options):
        return [hit.path for hit in self.hits(text, **options)]


def send_session(sandbox, repo, *events):
    """Each event is a hook's name and its fields. The session then ends."""
    for event, fields in [*events, ("SessionEnd", {"reason": "other"})]:
        payload = {"session_id": "s1", "cwd": str(repo), "hook_event_name": event, **fields}
        sandbox.cli("hook", "--agent", "claude-code", "--event", event, stdin=json.dumps(payload))


@pytest.fixture
def library(sandbox):
    library = Library(sandbox.folder)
    yield library
    library.search.close()
