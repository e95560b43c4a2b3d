"""A list of two-line rows. They are painted, not built of widgets, so thousands cost nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ai_memory_desktop.widgets import theme

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_CENTER = Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    detail: str
    aside: str = ""
    badge: str = ""
    tone: str = "muted"


class _Model(QAbstractListModel):
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        row = self.rows[index.row()]
        return ", ".join(filter(None, (row.title, row.badge, row.detail, row.aside)))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "RowList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.fontMetrics().height() * 2 + 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colors = self._view.rows[index.row()], theme.colors(self._view)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            focused = selected and self._view.hasFocus()
            painter.setPen(colors.tone("accent", 150 if focused else 0))
            painter.setBrush(colors.tone("selected" if selected else "hover"))
            painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 1.5, -0.5, -1.5), 7, 7)

        top = option.rect.adjusted(12, 10, -12, 0)
        top.setHeight(self._view.fontMetrics().height() + 2)
        bottom = top.translated(0, top.height() + 2)
        painter.setFont(self._view.font())
        painter.setPen(colors.tone("muted"))
        self._write(painter, bottom, row.detail, row.aside)
        if row.badge:
            top.setRight(self._badge(painter, top, row).left() - 8)
        font = self._view.font()
        font.setWeight(QFont.Weight.Medium)
        painter.setFont(font)
        painter.setPen(colors.tone("text"))
        self._write(painter, top, row.title)
        painter.restore()

    def _write(self, painter: QPainter, area: QRect, text: str, aside: str = "") -> None:
        metrics = painter.fontMetrics()
        room = area.width() - (metrics.horizontalAdvance(aside) + 10 if aside else 0)
        line = " ".join(text[:400].split())
        painter.drawText(area, _CENTER, metrics.elidedText(line, Qt.TextElideMode.ElideRight, room))
        painter.drawText(area, _CENTER | Qt.AlignmentFlag.AlignRight, aside)

    def _badge(self, painter: QPainter, line: QRect, row: Row) -> QRect:
        colors, font = theme.colors(self._view), self._view.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        area = QRect(line)
        area.setLeft(line.right() - painter.fontMetrics().horizontalAdvance(row.badge) - 14)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colors.tone(row.tone, 34))
        painter.drawRoundedRect(area, area.height() / 2, area.height() / 2)
        painter.setPen(colors.tone(row.tone))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, row.badge)
        return area


class RowList(QListView):
    """`chosen` fires when another row becomes the current one, with "" for none."""

    chosen = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.key = ""
        self._model = _Model(self)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self._moved)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row], choose: str | None = None) -> None:
        """Keep the current row and the scroll position, unless told which row to choose."""
        if rows == self.rows and choose is None:
            return
        position = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        wanted = self.key if choose is None else choose
        at = next((at for at, row in enumerate(rows) if row.key == wanted), 0)
        self.setCurrentIndex(self._model.index(at))
        self._moved(self.currentIndex())
        if choose is None:
            self.verticalScrollBar().setValue(position)

    def _moved(self, index: Index) -> None:
        key = self.rows[index.row()].key if index.isValid() else ""
        if key != self.key:
            self.key = key
            self.chosen.emit(key)
