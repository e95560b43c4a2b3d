"""Puts the parts together. Only the process that holds the server's lock may make one."""

import time
from collections.abc import Callable
from functools import partial
from typing import Self

from ai_memory.briefing.news import news
from ai_memory.briefing.recap import recap
from ai_memory.briefing.standing import StandingPages
from ai_memory.broadcast import Broadcast
from ai_memory.data_folder import DataFolder
from ai_memory.memory.service import Memory
from ai_memory.problem import Problem
from ai_memory.projects import Projects
from ai_memory.search.service import Search
from ai_memory.upkeep.service import Upkeep
from ai_memory.wiki.store import Wiki


class Engine:
    def __init__(self, folder: DataFolder, clock: Callable[[], float] = time.time) -> None:
        folder.prepare()
        self.folder = folder
        self.clock = clock
        self.broadcast = Broadcast()
        self.projects = Projects(folder)
        self.wiki = Wiki(folder, self.broadcast)
        self.search = Search(folder, self.wiki, self.broadcast)
        self.memory = Memory(folder, self.projects, self.wiki, self.broadcast, clock)
        self.upkeep = Upkeep(
            folder, self.projects, self.wiki, self.search, self.memory, self.broadcast, clock
        )
        # In order of their claim on the room that a handoff leaves.
        self.memory.brief_with(partial(recap, self), personal=True)
        self.memory.brief_with(partial(news, self), personal=True)
        self.memory.brief_with(StandingPages(self))
        self.memory.brief_with(self.upkeep.profile.brief, personal=True)

    def __enter__(self) -> Self:
        self.wiki.start()
        self.search.start()
        self.upkeep.start()
        self.memory.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.memory.close()
        self.upkeep.close()
        self.wiki.close()
        self.search.close()

    def problems(self) -> list[Problem]:
        parts = self.memory, self.wiki, self.search, self.upkeep
        return [problem for part in parts for problem in part.problems()]
