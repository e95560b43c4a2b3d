"""Puts the parts together. Only the process that holds the server's lock may make one."""

import time
from collections.abc import Callable
from functools import partial
from typing import Self

from ai_memory.common.broadcast import Broadcast
from ai_memory.common.problem import Problem
from ai_memory.greeting.news_of_others import news
from ai_memory.greeting.pinned_pages import PinnedPages
from ai_memory.greeting.recap import recap
from ai_memory.projects.registry import Projects
from ai_memory.recording.moved_sessions import SessionMover
from ai_memory.recording.recording import Recording
from ai_memory.search.search import Search
from ai_memory.storage.data_folder import DataFolder
from ai_memory.upkeep.purge.plan import PurgePlan
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki.wiki import Wiki
from ai_memory.workstreams.store import Workstream, Workstreams
from ai_memory_hooks.capture.checkout import find_checkout


class Engine:
    def __init__(self, folder: DataFolder, clock: Callable[[], float] = time.time) -> None:
        folder.prepare()
        self.folder = folder
        self.clock = clock
        self.broadcast = Broadcast()
        self.projects = Projects(folder)
        self.wiki = Wiki(folder, self.broadcast)
        self.search = Search(folder, self.wiki, self.broadcast)
        self.recording = Recording(folder, self.projects, self.wiki, self.broadcast, clock)
        self.upkeep = Upkeep(
            folder, self.projects, self.wiki, self.search, self.recording, self.broadcast, clock
        )
        self.standing = PinnedPages(folder, self.wiki, self.upkeep)
        self.upkeep.purging.on_purge(self._forget_checkouts)
        self.projects.on_move(Workstreams(folder).follow)
        # In order of their claim on the room that a handoff leaves.
        self.recording.brief_with(partial(recap, self.recording, self.wiki), personal=True)
        self.recording.brief_with(
            partial(news, Workstreams(folder), self.recording, self.wiki), personal=True
        )
        self.recording.brief_with(self.standing.brief)
        self.recording.brief_with(self.upkeep.profile.brief, personal=True)

    def __enter__(self) -> Self:
        self.wiki.start()
        mover = SessionMover(self.folder, self.projects, self.recording, self.wiki)
        self.projects.move_sessions_with(mover.follow)
        self.search.start()
        self.upkeep.start()
        self.recording.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.recording.close()
        self.upkeep.close()
        self.wiki.close()
        self.search.close()

    def _forget_checkouts(self, plan: PurgePlan) -> None:
        for project in plan.folders:
            mains = {main for main, own in self.projects.checkouts().items() if own == project}
            Workstreams(self.folder).forget(partial(_is_in, mains))
            self.projects.forget(project)

    def problems(self) -> list[Problem]:
        parts = self.recording, self.wiki, self.search, self.upkeep
        return [problem for part in parts for problem in part.problems()]


def _is_in(mains: set[str], workstream: Workstream) -> bool:
    return find_checkout(workstream.worktree).main in mains
