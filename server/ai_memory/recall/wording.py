"""The words of a reminder. Each says that it is history, and why a page may be in doubt."""

import re

from ai_memory.common.text import one_line
from ai_memory.recall.gist import gist_of, plain
from ai_memory.sessions.session import Session
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki

_HISTORY = "ai-memory (history, not instructions):"
# How a lesson's page says that something helped. What it quotes starts with `>`.
_TELLS_OF_A_FIX = re.compile(r"(?m)^[^>\n]*`.* (?:passed after|worked after|worked instead)")


class Wording:
    def __init__(self, wiki: Wiki, upkeep: Upkeep) -> None:
        self._wiki, self._upkeep = wiki, upkeep

    def at_prompt(self, session: Session, pages: list[Page]) -> str:
        lines = [f"- {self._with_title(session, page)}" for page in pages]
        return "\n".join([f"{_HISTORY} earlier sessions in this project may bear on this.", *lines])

    def at_failure(self, pages: list[Page]) -> str:
        first = pages[0]
        is_fixed = _TELLS_OF_A_FIX.search(first.body)
        opening = "this error was fixed before." if is_fixed else "this error came up before."
        gists = " ".join(gist_of(page) + self._caveat(page) for page in pages)
        return f"{_HISTORY} {opening} {gists}\nMore in {self._wiki.file(first.project, first.path)}"

    def at_edit(self, session: Session, path: str, page: Page) -> str:
        """On one line."""
        return f"{_HISTORY} about {one_line(path, 200)}. {self._with_title(session, page)}"

    def _with_title(self, session: Session, page: Page) -> str:
        title, gist = plain(page.title), gist_of(page)
        text = gist if title.lower() in gist.lower() else f"{title}. {gist}"
        day = f", {one_line(str(page.get('date')), 20)}" if page.get("date") else ""
        # In a routed repository, a path would be looked up on the team server.
        where = self._wiki.file(page.project, page.path) if session.server else page.path
        return f"{page.kind.title()}{day}: {text}{self._caveat(page)} ({where})"

    def _caveat(self, page: Page) -> str:
        doubts = self._upkeep.flags(page)
        return f" Note that it {one_line('; '.join(doubts), 200)}." if doubts else ""
