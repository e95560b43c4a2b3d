"""One project's pages on a team server, for `bootstrap` and `import` to write."""

from ai_memory.client.pages import PageCalls
from ai_memory.projects.project import Project
from ai_memory.team_client.protocol import ROOT
from ai_memory.team_client.team_project import TeamProject
from ai_memory.wiki import editing
from ai_memory.wiki.page import Page
from ai_memory_hooks.errors import NotFoundError


class TeamWiki:
    """Stands in for the wiki. It is bound to one project, so each call's `project` is unused."""

    def __init__(self, project: TeamProject) -> None:
        """Fails at once if the server cannot be reached, or the project is closed to the user."""
        status = project.status()
        self.server = project.sync.name
        self.project = Project(status["workspace"], status["name"])
        self._transport, self._pages = project, PageCalls(project)

    def private(self) -> "TeamWiki":
        """The pages about this project that only the user sees. The server's owner has none."""
        user = self._transport.sync.http().user()
        if user == ROOT:
            return self
        return TeamWiki(self._transport.other(self.project.private_to(user)))

    def spelling(self, project: Project, path: str) -> str:
        return path  # The server finds a page in any letter case.

    def find(self, project: Project, path: str) -> Page | None:
        try:
            page = self._pages.read({}, path)
        except NotFoundError:
            return None
        return Page.parse(self.project, page["path"], page["text"].encode())

    def put(
        self, project: Project, path: str, content: bytes, *, author: str, message: str = ""
    ) -> None:
        self._pages.put({}, path, content.decode(), author=author)

    def write_generated(
        self, project: Project, path: str, meta: dict[str, object], body: str, *, author: str
    ) -> bool:
        """False, with nothing written, if someone has edited the page since it was generated."""
        content, old = editing.generated(meta, body), self.find(project, path)
        if old and not editing.is_as_generated(old.content):
            return False
        if not old or old.content != content:
            self.put(project, path, content, author=author)
        return True
