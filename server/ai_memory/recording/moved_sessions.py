"""Lets sessions, and so their handoffs, follow a checkout that has moved."""

from collections.abc import Iterable, Iterator

from ai_memory.common.names import SUFFIX, numbered
from ai_memory.projects.known import Move
from ai_memory.projects.project import Project
from ai_memory.projects.registry import Projects
from ai_memory.recording.recording import Recording
from ai_memory.sessions.events import HandoffOpened
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.wiki.disk import address_of
from ai_memory.wiki.wiki import Wiki


def all_sessions(folder: DataFolder, recording: Recording) -> Iterator[Session]:
    """Unlike `Memory.sessions`, this does not drain the spool, which may be what led here."""
    recording.move_sessions([])  # Puts sessions that have only just begun on the disk.
    return filter(None, (recording.known(file.stem) for file in folder.journal.glob("*.jsonl")))


class SessionMover:
    def __init__(
        self, folder: DataFolder, projects: Projects, recording: Recording, wiki: Wiki
    ) -> None:
        self._folder, self._projects, self._recording, self._wiki = (
            folder,
            projects,
            recording,
            wiki,
        )

    def follow(self, move: Move) -> None:
        if not move.projects:
            self._recording.move_sessions(self._concerned(move), worktree=move.new)
            return
        left, joined = move.projects
        pages: dict[str, str] = {}
        sessions = self._with_pages_moved(self._concerned(move), left, joined, pages)
        self._recording.move_sessions(sessions, project=joined, page=pages)

    def _concerned(self, move: Move) -> Iterator[Session]:
        # This runs under the journal's lock. Before that, another thread may have made the move,
        # and begun a newcomer's session at the old path.
        if not self._projects.is_waiting(move):
            return
        for session in all_sessions(self._folder, self._recording):
            is_there = (session.worktree, session.machine) == (move.old, move.machine)
            if is_there and (not move.machine or session.user == move.user):
                yield session

    def _with_pages_moved(
        self, sessions: Iterable[Session], left: Project, joined: Project, pages: dict[str, str]
    ) -> Iterator[Session]:
        """Those of the project `left`. `pages` is given the path of each before it is yielded."""
        everyone = all_sessions(self._folder, self._recording)
        taken = {session.page for session in everyone if session.project == joined}
        for session in sessions:
            if session.project != left:
                continue
            for path in self._handoff_pages(session, left):
                self._move_page(left, path, joined, path)
            if session.page:
                paths = numbered(session.page.removesuffix(SUFFIX))
                pages[session.key] = path = next(each for each in paths if each not in taken)
                taken.add(path)
                self._move_page(left, session.page, joined, path)
            yield session

    def _handoff_pages(self, session: Session, project: Project) -> list[str]:
        """The name of each ends in its handoff's id."""
        history = self._recording.history(session)
        ids = [event.handoff for event in history if isinstance(event, HandoffOpened)]
        endings = tuple(f"-{each}{SUFFIX}" for each in ids)
        return [path for path in self._wiki.paths(project) if path.endswith(endings)]

    def _move_page(self, left: Project, old: str, joined: Project, new: str) -> None:
        if (page := self._wiki.find(left, old)) and not self._wiki.exists(joined, new):
            files = {address_of(joined, new): page.content, address_of(left, old): None}
            self._wiki.put_many(files, author="project split", message=f"Move {old} to {joined}")
