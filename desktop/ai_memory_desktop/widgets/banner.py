"""A strip across the top of the window, for news and for problems."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from ai_memory_desktop.context import BannerMessage
from ai_memory_desktop.widgets.controls import button, label, refill, row

_NEWS_MS = 5000


class Banner(QFrame):
    def __init__(self, *, closable: bool) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message: BannerMessage | None = None
        self._closable = closable
        self._row = row(margins=(22, 9))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.clear)
        self.setLayout(self._row)
        self.hide()

    def show_message(self, message: BannerMessage) -> None:
        self.message = message
        buttons = {**message.buttons, **({"Close": self.clear} if self._closable else {})}
        refill(self._row, label(message.text), *(button(*each) for each in buttons.items()))
        self.setAccessibleName(message.text)
        self.show()
        self._timer.stop()
        if not message.is_problem:
            self._timer.start(_NEWS_MS)

    def clear(self) -> None:
        self.message = None
        self.hide()
