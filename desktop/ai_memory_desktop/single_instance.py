"""One app per data folder. A second launch asks the first to show its window."""

import hashlib
import os
import time
from collections.abc import Callable

from PySide6.QtCore import QLockFile
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.errors import ConflictError

_START_SECONDS = 10


class SingleInstance:
    def __init__(self, folder: DataFolder) -> None:
        # A socket's path may be only about 100 bytes long, so it cannot be in the data folder.
        self._name = (
            f"ai-memory-{hashlib.sha256(os.fsencode(folder.root.resolve())).hexdigest()[:16]}"
        )
        self._lock = QLockFile(str(folder.app_lock))
        self._lock.setStaleLockTime(0)
        self._server = QLocalServer()

    def acquire(self) -> bool:
        return self._lock.tryLock(0)

    def listen(self, on_second_launch: Callable[[], None]) -> None:
        def answer() -> None:
            self._server.nextPendingConnection().deleteLater()
            on_second_launch()

        QLocalServer.removeServer(self._name)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(answer)
        self._server.listen(self._name)

    def wake_the_first(self) -> None:
        """The first may itself be only just starting."""
        socket, deadline = QLocalSocket(), time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            socket.connectToServer(self._name)
            if socket.waitForConnected(1000):
                return
            time.sleep(0.1)
        raise ConflictError(
            "The app is already running, but does not answer.", remedy="End it, then try again."
        )

    def release(self) -> None:
        self._server.close()
        self._lock.unlock()
