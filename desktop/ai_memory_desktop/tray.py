"""Draws the icon and its menu."""

import sys
import time
from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from ai_memory_desktop import APP_TITLE, icons
from ai_memory_desktop.context import Context
from ai_memory_desktop.menu import SEPARATOR, MenuEntry, tray_menu
from ai_memory_desktop.state import Headline, headline
from ai_memory_desktop.wording import menu_text


class UpdatingMenu(QMenu):
    """Updates its items in place, so that news does not close it under the user's pointer."""

    def __init__(self, spell: Callable[[str], str], parent: QMenu | None = None) -> None:
        super().__init__(parent)
        self._spell = spell
        self._items: list[tuple[QAction, UpdatingMenu | None]] = []
        self._entries: list[MenuEntry] = []

    def show_entries(self, entries: list[MenuEntry]) -> None:
        alike = [_shape(a) == _shape(b) for a, b in zip(self._entries, entries, strict=False)]
        kept = [*alike, False].index(False)
        for action, submenu in self._items[kept:]:
            self.removeAction(action)
            (submenu or action).deleteLater()
        self._items[kept:] = [self._add(at, entries[at]) for at in range(kept, len(entries))]
        self._entries = entries
        for (action, submenu), entry in zip(self._items, entries, strict=True):
            action.setText(self._spell(entry.text))
            action.setChecked(bool(entry.checked))
            if submenu:
                submenu.show_entries(entry.entries)

    def _add(self, at: int, entry: MenuEntry) -> tuple[QAction, "UpdatingMenu | None"]:
        if entry is SEPARATOR:
            return self.addSeparator(), None
        if entry.entries:
            submenu = UpdatingMenu(self._spell, self)
            return self.addMenu(submenu), submenu
        action = self.addAction("")
        action.setCheckable(entry.checked is not None)
        action.setEnabled(entry.act is not None)
        action.triggered.connect(lambda: self._trigger(at))
        return action, None

    def _trigger(self, at: int) -> None:
        entry = self._entries[at]
        # A check mark shows what is stored, not what was clicked.
        self._items[at][0].setChecked(bool(entry.checked))
        if entry.act:
            entry.act()


def _shape(entry: MenuEntry) -> tuple[bool, ...]:
    return entry is SEPARATOR, bool(entry.entries), entry.checked is None, entry.act is None


class Tray(QSystemTrayIcon):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._headline = Headline("", "")
        self._menu = UpdatingMenu(self._spell)
        self._draw()
        self.setContextMenu(self._menu)
        self.activated.connect(self._clicked)
        context.updater.changed.connect(self._changed)

    def _changed(self, what: str) -> None:
        # Events come many times a second, and of all that is drawn here alter only the headline.
        if what != "events" or headline(self._context.state, time.time()) != self._headline:
            self._draw()

    def _draw(self) -> None:
        now = time.time()
        before, self._headline = self._headline, headline(self._context.state, now)
        if (icon := self._headline.icon) != before.icon:
            self.setIcon(icons.tray_icon(icon))
            # A tooltip may be read as markup, so it names no project.
            self.setToolTip(f"{APP_TITLE}: {icon}")
        self._menu.show_entries(tray_menu(self._context, now))

    def _spell(self, text: str) -> str:
        # Only an icon shown over D-Bus has no geometry. There, `_` marks a shortcut, and Qt
        # turns the first `&` into one; a full-width ampersand is safe from both.
        if sys.platform == "linux" and self.geometry().isEmpty():
            return menu_text(text.replace("&", "＆")).replace("_", "__")
        return menu_text(text)

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS any click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self._context.show()
