"""One page: as it reads now, or its history with each change."""

import re
from datetime import datetime

from ai_memory.contract.common import Where
from ai_memory.contract.pages import RevisionView
from ai_memory.contract.search import HitView
from ai_memory_desktop.api import where_of
from ai_memory_desktop.context import Context
from ai_memory_desktop.tasks import Refresh
from ai_memory_desktop.widgets.controls import STRETCH, Dropdown, button, column, label, row, rule
from ai_memory_desktop.widgets.readers import DiffReader, Reader
from ai_memory_desktop.wording import clipped
from ai_memory_hooks.errors import NotFoundError, UnavailableError

_LEADING_TITLE = re.compile(r"\A\s*# .*")


class PagePane:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._page: HitView | None = None
        self._in_history = False
        self._listed: tuple[HitView, str] | None = None
        self.reload = Refresh(context.tasks, self._load, 0)
        self._title, self._place = label(role="heading"), label(role="muted")
        self.reader, self.diff = Reader("The page"), DiffReader()
        self.revisions = Dropdown("Version", lambda _: self.reload())
        self._restore = button("Restore this version", self._start_restore)
        self._toggle = button("History", self._toggle_history)
        self.box = column(
            column(self._title, self._place, spacing=3),
            rule(),
            self.revisions,
            self.reader,
            self.diff,
            row(button("Open", self._open, primary=True), self._toggle, STRETCH, self._restore),
            spacing=11,
        )
        for widget in (self.revisions, self.diff, self._restore):
            widget.hide()

    def show_page(self, page: HitView | None) -> None:
        self._page = page
        self.reload()

    def _open(self) -> None:
        if self._page:
            self._context.open_hit(self._page)

    def _toggle_history(self) -> None:
        self._in_history = not self._in_history
        self._toggle.setText("Back to page" if self._in_history else "History")
        self.reader.setVisible(not self._in_history)
        for widget in (self.revisions, self.diff, self._restore):
            widget.setVisible(self._in_history)
        self.reload()

    async def _load(self) -> None:
        if not (name := self._page):
            return
        where, path = _where_kept(name), name["path"]
        try:
            page = await self._context.api.call(lambda client: client.pages.read(where, path))
            self._title.setText(clipped(page["title"], 140))
            self._place.setText(f"{name['project']} · {path}")
            self.reader.show_markdown(_LEADING_TITLE.sub("", page["body"]))
            if self._in_history:
                await self._load_history(name, page["version"])
        except (NotFoundError, UnavailableError) as error:
            self.reader.show_fields({"This page cannot be shown": error.problem})

    async def _load_history(self, name: HitView, version: str) -> None:
        api = self._context.api
        where, path = _where_kept(name), name["path"]
        if not self._is_listed(name, version):
            history = await api.call(lambda client: client.pages.history(where, path))
            revisions = history["revisions"]
            self.revisions.offer({each["revision"]: _caption(each) for each in revisions}, "")
            self._listed = name, version
        self._restore.setEnabled(self.revisions.currentIndex() > 0)
        chosen = self.revisions.currentData()
        change = await api.call(lambda client: client.pages.diff(where, path, newer=chosen))
        self.diff.show_diff(change["diff"])

    def _is_listed(self, name: HitView, version: str) -> bool:
        """Each search makes a new hit for the same page, with another score and snippet."""
        if not self._listed:
            return False
        listed, listed_version = self._listed
        is_same_page = _where_kept(listed) == _where_kept(name) and listed["path"] == name["path"]
        return is_same_page and listed_version == version

    def _start_restore(self) -> None:
        async def restore(name: HitView, revision: str) -> None:
            where, path = _where_kept(name), name["path"]
            await self._context.api.call(lambda client: client.pages.restore(where, path, revision))
            self._context.tell("Restored. The version it replaced is in the history too.")
            self.reload()

        if self._listed:
            self._context.tasks.start(restore(self._listed[0], self.revisions.currentData()))


def _where_kept(hit: HitView) -> Where:
    """A project that was routed late has pages both here and on its team server."""
    where = where_of(hit)
    where["server"] = hit["server"] or "local"
    return where


def _caption(revision: RevisionView) -> str:
    at = datetime.fromisoformat(revision["time"]).astimezone()
    verb = "saved" if revision["version"] else "deleted"
    return f"{at.day} {at:%b %Y, %H:%M:%S} · {verb} by {clipped(revision['author'], 24)}"
