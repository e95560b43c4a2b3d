"""Turns what happens into notifications, and a click on one into its action."""

import asyncio
import time

from ai_memory.contract.messages import Message
from ai_memory_desktop.context import Context
from ai_memory_desktop.handoff_actions import claim_and_show
from ai_memory_desktop.notifications.display import Notifier
from ai_memory_desktop.notifications.text import (
    WINDOW_SECONDS,
    Notice,
    NoticeKind,
    Throttle,
    notice_for,
)
from ai_memory_desktop.state import ServerState


class Announcer:
    def __init__(self, context: Context, notifier: Notifier) -> None:
        self._context, self._notifier = context, notifier
        self._throttle = Throttle()
        self._server = context.state.server
        context.updater.received.connect(self._received)
        context.updater.changed.connect(self._watch_server)

    def _received(self, message: Message) -> None:
        if notice := notice_for(message, self._context.state.settings):
            self._offer(notice)

    def _watch_server(self) -> None:
        state, before = self._context.state, self._server
        self._server = state.server
        if state.server is ServerState.FAILED and before is not ServerState.FAILED:
            self._offer(
                Notice(NoticeKind.TROUBLE, "The memory server stopped", state.cause, "settings")
            )

    def _offer(self, notice: Notice) -> None:
        if not getattr(self._context.state.settings, notice.kind):
            return
        was_holding = self._throttle.is_holding
        if self._throttle.admits(notice, time.monotonic()):
            self._show(notice)
        elif self._throttle.is_holding and not was_holding:
            self._context.tasks.start(self._summarise())

    async def _summarise(self) -> None:
        await asyncio.sleep(WINDOW_SECONDS)
        for summary in self._throttle.take_summaries():
            self._show(summary)

    def _show(self, notice: Notice) -> None:
        context = self._context

        def act() -> None:
            if notice.claims:
                context.tasks.start(claim_and_show(context, notice.handoff))
            else:
                context.show(notice.view, notice.handoff)

        button = "Claim" if notice.claims else "Show"
        context.tasks.start(self._notifier.show(notice.title, notice.body, button, act))
