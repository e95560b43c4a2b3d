"""Lets sessions, and so their handoffs, follow a checkout that has moved."""

from collections.abc import Iterator

from ai_memory.data_folder import DataFolder
from ai_memory.memory.service import Memory
from ai_memory.projects import Projects
from ai_memory.projects.known import Move
from ai_memory.sessions.session import Session


def all_sessions(folder: DataFolder, memory: Memory) -> Iterator[Session]:
    """Unlike `Memory.sessions`, this does not drain the spool, which may be what led here."""
    memory.move_sessions([])  # Puts sessions that have only just begun on the disk.
    return filter(None, (memory.known(file.stem) for file in folder.journal.glob("*.jsonl")))


def move_sessions(folder: DataFolder, projects: Projects, memory: Memory, move: Move) -> None:
    def concerned() -> Iterator[Session]:
        # This runs under the journal's lock. Before that, another thread may have made the move,
        # and begun a newcomer's session at the old path.
        if not projects.is_waiting(move):
            return
        for session in all_sessions(folder, memory):
            is_there = (session.worktree, session.machine) == (move.old, move.machine)
            if is_there and (not move.machine or session.user == move.user):
                yield session

    if not move.projects:
        memory.move_sessions(concerned(), worktree=move.new)
        return
    left, joined = move.projects
    own = (session for session in concerned() if session.project == left)
    memory.move_sessions(own, project=joined)
