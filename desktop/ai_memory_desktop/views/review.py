from functools import partial

from PySide6.QtWidgets import QBoxLayout

from ai_memory.contract.upkeep import FindingPage, FindingView, ReviewAction
from ai_memory_desktop.api import where_of
from ai_memory_desktop.context import BannerMessage, Context, page_address
from ai_memory_desktop.widgets.controls import (
    STRETCH,
    button,
    column,
    label,
    refill,
    row,
    rule,
    scrolling,
    with_rules_between,
)
from ai_memory_desktop.widgets.rows import Row, RowList
from ai_memory_desktop.widgets.view import EmptyPlaceholder, View, list_and_detail
from ai_memory_desktop.wording import clipped

_MOST_PAGES = 20
_KEEP_ONE = "Keeping a page supersedes the others. Superseded pages stay, but leave briefings."
_KEEP_IT = "Keep it if it still holds. Superseded, it stays, but leaves briefings."
# A kind's name, its badge's tone, and what the buttons mean for it.
_KINDS = {
    "contradiction": ("Contradiction", "bad", _KEEP_ONE),
    "duplicate": ("Duplicate", "accent", _KEEP_ONE),
    "stale": ("Stale", "warning", _KEEP_IT),
    "broken-link": ("Broken link", "muted", _KEEP_IT),
}
_DONE = {"keep": "Kept.", "supersede": "Superseded.", "dismiss": "Dismissed."}


class ReviewView(View):
    follows = ("pages",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._findings: dict[str, FindingView] = {}
        self._shown: FindingView | None = None
        self.rows = RowList("Findings")
        self.rows.chosen.connect(lambda _: self._show())
        self._message, self._advice = label(role="heading"), label(role="muted")
        self._pages, self._actions = column(spacing=12), row()
        detail = column(
            column(self._message, self._advice, spacing=3),
            rule(),
            scrolling(self._pages),
            self._actions,
            spacing=11,
        )
        self._panes = list_and_detail(self.rows, detail)
        self._empty = EmptyPlaceholder(
            "Nothing to review",
            "Pages that contradict or repeat each other, cite files that have changed or link to "
            "nothing appear here. A team server's projects are reviewed on that server.",
        )
        self.lay_out("Review", self._panes, self._empty, beside=(button("Check now", self.redraw),))
        self._empty.replace(self._panes, is_empty=True)

    async def refresh(self) -> None:
        answer = await self.context.api.call(lambda client: client.upkeep.lint({}))
        findings = answer["findings"]
        self._findings = {finding["id"]: finding for finding in findings}
        self._empty.replace(self._panes, is_empty=not findings)
        self.rows.show_rows([_row(finding) for finding in findings])
        self._show()

    def _show(self) -> None:
        finding = self._findings.get(self.rows.key)
        if not finding or finding == self._shown:
            return
        self._shown = finding
        self._message.setText(clipped(finding["message"], 200))
        self._advice.setText(_KINDS[finding["kind"]][2])
        pages = [self._page(finding, page) for page in finding["pages"][:_MOST_PAGES]]
        parts = with_rules_between(pages)
        if more := len(finding["pages"]) - len(pages):
            parts.append(label(f"and {more} more", "muted"))
        refill(self._pages, *parts, STRETCH)
        refill(self._actions, STRETCH, button("Dismiss", partial(self._answer, finding, "dismiss")))

    def _page(self, finding: FindingView, page: FindingPage) -> QBoxLayout:
        words = column(label(clipped(page["title"], 140)), label(page["path"], "muted"), spacing=2)
        actions = row(
            button("Keep", partial(self._answer, finding, "keep", page["path"])),
            button("Supersede", partial(self._answer, finding, "supersede", page["path"])),
            STRETCH,
            button("Open", partial(self.context.open_page, page_address(finding, page["path"]))),
        )
        quote = [label(f"“{page['quote']}”", "heading")] if page["quote"] else []
        return column(words, *quote, actions)

    def _answer(self, finding: FindingView, action: ReviewAction, path: str | None = None) -> None:
        async def answer() -> None:
            change = await self.context.api.call(
                lambda client: client.upkeep.review(where_of(finding), finding["id"], action, path)
            )
            undo = {"Undo": partial(self._undo, change["revision"])} if change["revision"] else {}
            self.context.told.emit(BannerMessage(_DONE[action], undo))
            self.redraw()

        self.context.tasks.start(answer())

    def _undo(self, revision: str) -> None:
        async def undo() -> None:
            await self.context.api.call(lambda client: client.upkeep.undo(revision))
            self.context.tell("Undone.")
            self.redraw()

        self.context.tasks.start(undo())


def _row(finding: FindingView) -> Row:
    name, tone, _ = _KINDS[finding["kind"]]
    first, *others = finding["pages"]
    detail = f"{finding['project']} · {first['path']}"
    if others:
        detail += f" and {len(others)} more"
    return Row(finding["id"], first["title"], detail, badge=name, tone=tone)
