"""Offers to fill a repository's memory from its docs, its history and agents' old sessions."""

import asyncio

from PySide6.QtWidgets import QFrame

from ai_memory.client import Client
from ai_memory.common.json_object import Json
from ai_memory.common.text import count
from ai_memory_desktop.context import Context
from ai_memory_desktop.tasks import Refresh, in_thread
from ai_memory_desktop.widgets.controls import button, column, label, row

_NEW = "Its docs, its history and your agents' earlier sessions can fill its memory now."
_DONE = "Done before. Another run adds only what is new."


class BootstrapOffer(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._repository: Json = {}
        self._running: str | None = None
        self._about = label(role="muted")
        self._button = button("Bootstrap", lambda: context.tasks.start(self._run()))
        self._redraw = Refresh(context.tasks, self._draw)
        words = column(label("First pages", "strong"), self._about, spacing=3)
        layout = row(words, self._button)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_for(self, repository: Json) -> None:
        if repository != self._repository:
            self._repository = repository
            self._redraw()

    async def _draw(self) -> None:
        path = self._repository["path"]
        self._button.setEnabled(self._repository["captured"] and not self._running)
        if path != self._running:
            is_done = (await self._context.api.get("/api/bootstrap", cwd=path))["done"]
            self._about.setText(_DONE if is_done else _NEW)

    async def _run(self) -> None:
        from ai_memory.bootstrap import job

        self._running = path = self._repository["path"]
        loop, client = (
            asyncio.get_running_loop(),
            Client(self._context.folder.root, autostart=False),
        )

        def on_progress(done: int, total: int) -> None:
            loop.call_soon_threadsafe(self._show_progress, done * 100 // total)

        self._button.setEnabled(False)
        try:
            report = await in_thread(job.bootstrap, client, path, job.Options(), on_progress)
        finally:
            self._running = None
            self._redraw()
        pages = _count_added(report["pages"])
        sessions = _count_added(report["sessions"])
        added = f"Added {count(pages, 'page')} and {count(sessions, 'earlier session')}."
        self._context.tell(" ".join([added, *report["warnings"][:2]]))

    def _show_progress(self, percent: int) -> None:
        if self._repository["path"] == self._running:
            self._about.setText(f"Reading… {percent}%")


def _count_added(items: list[Json]) -> int:
    return sum(item["outcome"] in ("new", "updated") for item in items)
