"""Our SVG icons, in whatever colour the place needs."""

import sys
from functools import cache
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

import ai_memory_resources

FOLDER = Path(ai_memory_resources.__file__).with_name("icons")
_SIZES = (16, 22, 24, 32, 48, 64)
# Nothing says what colour a Linux panel is, so the white shape sits on a tile of its own.
_TILES = {
    "idle": "#5f6675",
    "recording": "#1a8a4a",
    "waiting": "#4361ee",
    "paused": "#a8690a",
    "error": "#d23434",
}


def pixmap(name: str, color: str, size: int, tile: str | None = None) -> QPixmap:
    drawing = (FOLDER / f"{name}.svg").read_bytes().replace(b"currentColor", color.encode())
    image = QPixmap(size, size)
    image.fill(Qt.GlobalColor.transparent)
    area = QRectF(image.rect())
    with QPainter(image) as painter:
        if tile:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tile)
            painter.drawRoundedRect(area, size / 4.5, size / 4.5)
            area.adjust(size / 10, size / 10, -size / 10, -size / 10)
        QSvgRenderer(drawing).render(painter, area)
    return image


@cache
def icon(name: str, color: str = "black", tile: str | None = None) -> QIcon:
    result = QIcon()
    for size in _SIZES:
        result.addPixmap(pixmap(name, color, size, tile))
    return result


def state_tile(state: str) -> QIcon:
    return icon(f"tray-{state}", "white", _TILES[state])


def tray_icon(state: str) -> QIcon:
    if sys.platform != "darwin":
        return state_tile(state)
    template = icon(f"tray-{state}")
    template.setIsMask(True)
    return template
