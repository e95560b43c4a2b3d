from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit

from ai_memory.contract.capture import RepositoryView
from ai_memory_desktop.context import Context
from ai_memory_desktop.views.bootstrap_offer import BootstrapOffer
from ai_memory_desktop.widgets.controls import (
    STRETCH,
    Dropdown,
    Switch,
    button,
    column,
    group,
    label,
    row,
    rule,
    setting,
)
from ai_memory_desktop.widgets.rows import Row, RowList
from ai_memory_desktop.widgets.view import EmptyPlaceholder, View, list_and_detail
from ai_memory_desktop.wording import MODES, ago
from ai_memory_hooks.install.places import shown

_ABOUT_PATTERNS = "Nothing about files that match is stored. One pattern per line."


class RepositoriesView(View):
    follows = ("repositories", "status")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._wanted: str | None = None
        self._mode = Dropdown("Capture mode", self._mode_chosen)
        self._mode.offer({mode: f"{text} ({mode})" for mode, text in MODES.items()}, "")
        self.rows = RowList("Repositories")
        self.rows.chosen.connect(self._chosen)
        self._name, self._path = label(role="heading"), label(role="muted")
        self._reason, self._markers = label(role="muted"), label(role="muted")
        self.switch = Switch("Capture this repository", self._switched)
        self.patterns = QPlainTextEdit(placeholderText="For example: **/.env", tabChangesFocus=True)
        self.patterns.setObjectName("editor")
        self.patterns.setAccessibleName("Ignore patterns")
        self.patterns.setMaximumHeight(150)
        save = button("Save patterns", lambda: context.tasks.start(self._save_patterns()))
        save.setEnabled(False)
        self.patterns.modificationChanged.connect(save.setEnabled)
        self._offer = BootstrapOffer(context)
        detail = column(
            column(self._name, self._path, spacing=3),
            rule(),
            row(column(label("Capture", "strong"), self._reason, spacing=3), self.switch),
            rule(),
            self._offer,
            rule(),
            column(label("Ignore patterns", "strong"), label(_ABOUT_PATTERNS, "muted"), spacing=3),
            self.patterns,
            row(save, STRETCH),
            self._markers,
            STRETCH,
            spacing=12,
        )
        self._panes = list_and_detail(self.rows, detail)
        self._empty = EmptyPlaceholder(
            "No repositories yet",
            "One appears here after its first session. Add a folder to decide ahead of that.",
        )
        mode = group(
            setting("What is captured", "Your choice for a folder always wins.", self._mode)
        )
        add = button("Add folder…", self._pick_folder)
        self.lay_out("Repositories", mode, self._panes, self._empty, beside=(add,))
        self._empty.replace(self._panes, is_empty=not self.state.repositories)
        for part in (self._panes, self._empty):
            part.setSizePolicy(self.rows.sizePolicy())

    async def refresh(self) -> None:
        self._mode.setCurrentIndex(max(self._mode.findData(self.state.capture_mode), 0))
        rows = [_row(repository) for repository in self.state.repositories]
        self._empty.replace(self._panes, is_empty=not rows)
        if any(each.key == self._wanted for each in rows):
            self.rows.show_rows(rows, self._wanted)
            self._wanted = None
        self.rows.show_rows(rows)
        self._show()

    def _chosen(self) -> None:
        self.patterns.document().setModified(False)
        self._show()

    def _show(self) -> None:
        found = next((r for r in self.state.repositories if r["path"] == self.rows.key), None)
        if not found:
            return
        self._offer.show_for(found)
        self._name.setText(found["name"])
        self._path.setText(shown(Path(found["path"])))
        self._reason.setText(found["reason"])
        self.switch.setChecked(found["captured"])
        marked = ", ".join(found["marker_ignore_paths"])
        self._markers.setText(marked and f"Its .ai-memory.toml also ignores: {marked}")
        text = "\n".join(found["ignore_paths"])
        if not self.patterns.document().isModified() and text != self.patterns.toPlainText():
            self.patterns.setPlainText(text)

    def _mode_chosen(self, mode: str) -> None:
        self.context.change_capture(mode="allowlist" if mode == "allowlist" else "denylist")

    def _switched(self, on: bool) -> None:
        self.context.change_capture(path=self.rows.key, capture=on)

    async def _save_patterns(self) -> None:
        lines = [line.strip() for line in self.patterns.toPlainText().splitlines() if line.strip()]
        await self.context.post_capture({"path": self.rows.key, "ignore_paths": lines})
        self.patterns.document().setModified(False)
        self.context.tell("Saved. The patterns hold from the next event on.")

    def _pick_folder(self) -> None:
        picker = QFileDialog(self, "Add a folder", str(Path.home()))
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.setFileMode(QFileDialog.FileMode.Directory)
        picker.setOption(QFileDialog.Option.ShowDirsOnly)
        picker.fileSelected.connect(lambda path: self.context.tasks.start(self._add(path)))
        picker.open()

    async def _add(self, path: str) -> None:
        self._wanted = (await self.context.post_capture({"path": path, "capture": True}))["path"]


def _row(repository: RepositoryView) -> Row:
    path, last = repository["path"], repository["last_at"]
    badge = ("Captured", "good") if repository["captured"] else ("Off", "muted")
    return Row(path, repository["name"], shown(Path(path)), ago(last) if last else "", *badge)
