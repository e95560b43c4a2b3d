"""Tells whoever listens what just changed. The event stream and the tray are fed from here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ai_memory.common.json_object import Json

Message = Json


class Broadcast:
    def __init__(self) -> None:
        self._listeners: list[Callable[[Message], None]] = []

    @property
    def has_listeners(self) -> bool:
        return bool(self._listeners)

    def publish(self, topic: str, **details: object) -> None:
        """Call each listener on this thread, so listeners must not block."""
        for listener in tuple(self._listeners):
            listener({"topic": topic, **details})

    @contextmanager
    def listening(self, listener: Callable[[Message], None]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)
