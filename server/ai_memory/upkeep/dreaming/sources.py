"""Finds the page from which a session's decisions and gotchas are written."""

from ai_memory.projects.project import Project
from ai_memory.recording.recording import Recording
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.errors import ConflictError, NotFoundError


def finished_session_page(
    recording: Recording, wiki: Wiki, project: Project, name: str | None
) -> Page:
    """With no name, the latest."""
    recording.catch_up()
    finished = (each for each in recording.sessions(project) if each.page and not each.is_live)
    session = recording.session(name, project) if name else next(finished, None)
    if not session or not session.page:
        raise NotFoundError(
            f"{project} has no such finished session with a page.", remedy="Name another."
        )
    if session.is_live:
        raise ConflictError(
            "That session is still going.", remedy="End it, or run `ai-memory finalize-session`."
        )
    return wiki.read(session.page_project, session.page)
