"""Events per day, as bars stacked by agent."""

from collections import Counter
from datetime import date

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ai_memory_desktop.widgets import theme

_OTHERS = "Others"


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._days: dict[date, Counter[str]] = {}
        self._agents: list[str] = []
        self.setAccessibleName("Events per day, by agent")
        self.setFixedHeight(self.fontMetrics().height() * 3 + 74)

    def show_days(self, days: dict[date, Counter[str]]) -> None:
        totals: Counter[str] = sum(days.values(), Counter())
        # In order of name, so that an agent keeps its colour while the counts change.
        named = sorted(agent for agent, _ in totals.most_common(len(theme.LIGHT.series) - 1))
        self._agents = list(named)
        if len(totals) > len(named):
            self._agents.append(_OTHERS)
        self._days = {day: Counter() for day in days}
        for day, counts in days.items():
            for agent, count in counts.items():
                self._days[day][agent if agent in named else _OTHERS] += count
        self.setAccessibleDescription(", ".join(f"{name}: {n}" for name, n in totals.items()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_legend(painter)
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            for at, day in enumerate(self._days):
                width = self.width() / len(self._days)
                self._paint_day(painter, day, at * width, width)

    def _paint_legend(self, painter: QPainter) -> None:
        colors, metrics = theme.colors(self), self.fontMetrics()
        painter.setPen(colors.tone("muted"))
        painter.drawText(0, metrics.ascent(), f"Events in the last {len(self._days)} days")
        right = self.width()
        for agent, color in reversed(list(zip(self._agents, colors.series, strict=False))):
            right -= metrics.horizontalAdvance(agent)
            painter.setPen(colors.tone("muted"))
            painter.drawText(right, metrics.ascent(), agent)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(color))
            painter.drawEllipse(QRectF(right - 14, metrics.height() / 2 - 4, 8, 8))
            right -= 30

    def _paint_day(self, painter: QPainter, day: date, left: float, width: float) -> None:
        colors, line = theme.colors(self), self.fontMetrics().height()
        counts, floor = self._days[day], float(self.height() - line - 4)
        scale = (floor - 2 * line - 6) / max(1, *(each.total() for each in self._days.values()))
        bar = min(width * 0.6, 30)
        x = left + (width - bar) / 2
        painter.fillRect(QRectF(left, floor, width, 1), colors.tone("line"))
        painter.setPen(colors.tone("muted"))
        center = Qt.AlignmentFlag.AlignCenter
        painter.drawText(QRectF(left, floor + 4, width, line), center, f"{day:%a} {day.day}")
        for agent, color in zip(self._agents, colors.series, strict=False):
            height = counts[agent] * scale
            floor -= height
            painter.fillRect(QRectF(x, floor, bar, height), QColor(color))
        if counts.total():
            painter.drawText(QRectF(left, floor - line, width, line), center, f"{counts.total():,}")
