"""One page: as it reads now, or its history with each change."""

import re
from datetime import datetime

from ai_memory.common.json_object import Json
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
        self._page: Json | None = None
        self._in_history = False
        self._listed: tuple[Json, str] | None = None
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

    def show_page(self, page: Json | None) -> None:
        self._page = page and {name: page[name] for name in ("workspace", "project", "path")}
        self.reload()

    def _open(self) -> None:
        if self._page:
            self._context.open_page(self._page)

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
        try:
            page = await self._context.api.get("/api/pages/read", **name)
            self._title.setText(clipped(page["title"], 140))
            self._place.setText(f"{name['project']} · {name['path']}")
            self.reader.show_markdown(_LEADING_TITLE.sub("", page["body"]))
            if self._in_history:
                await self._load_history(name, page["version"])
        except (NotFoundError, UnavailableError) as error:
            self.reader.show_fields({"This page cannot be shown": error.problem})

    async def _load_history(self, name: Json, version: str) -> None:
        api = self._context.api
        if self._listed != (name, version):
            revisions = (await api.get("/api/pages/history", **name))["revisions"]
            self.revisions.offer({each["revision"]: _caption(each) for each in revisions}, "")
            self._listed = name, version
        self._restore.setEnabled(self.revisions.currentIndex() > 0)
        change = await api.get("/api/pages/diff", newer=self.revisions.currentData(), **name)
        self.diff.show_diff(change["diff"])

    def _start_restore(self) -> None:
        async def restore(name: Json, revision: str) -> None:
            body = {"path": name["path"], "revision": revision}
            await self._context.api.post("/api/pages/restore", body, **name)
            self._context.tell("Restored. The version it replaced is in the history too.")
            self.reload()

        if self._listed:
            self._context.tasks.start(restore(self._listed[0], self.revisions.currentData()))


def _caption(revision: Json) -> str:
    at = datetime.fromisoformat(revision["time"]).astimezone()
    verb = "saved" if revision["version"] else "deleted"
    return f"{at.day} {at:%b %Y, %H:%M:%S} · {verb} by {clipped(revision['author'], 24)}"
