"""Reaches the local server, and starts it when none runs.

Hooks, the bridge and the CLI share this. It speaks HTTP/1.0 over the bare socket module,
since importing `http.client` takes longer than a whole start hook.
"""

import _socket
import os
import sys
import time

from ai_memory_hooks import __version__
from ai_memory_hooks.capture import quick_json, small_files
from ai_memory_hooks.errors import UnavailableError
from ai_memory_hooks.locations import SERVER_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Each answer names the run that gave it, so a stranger on a stale port is never believed.
RUN_HEADER = "x-ai-memory-run"
# The local server relays a request to the team server that its sender was told to use.
SERVER_HEADER = "x-ai-memory-server"
_STARTING_GRACE_SECONDS = 10
_RESTARTING = 202


class Response:
    def __init__(self, status: int, body: bytes) -> None:
        self.status = status
        self.body = body


class Connection:
    def __init__(
        self, data_dir: str, *, token: str | None = None, start_budget: float = 30
    ) -> None:
        """With no `token`, the local key is sent. A `start_budget` of 0 never starts a server."""
        self._data_dir = data_dir
        self._token = token
        self._start_budget = start_budget

    def request(
        self,
        method: str,
        target: str,
        body: bytes = b"",
        *,
        headers: dict[str, str] | None = None,
        timeout: float | None = 60,
    ) -> Response:
        status, chunks = self.stream(method, target, body, headers=headers, timeout=timeout)
        return Response(status, b"".join(chunks))

    def stream(
        self,
        method: str,
        target: str,
        body: bytes = b"",
        *,
        headers: dict[str, str] | None = None,
        timeout: float | None = 60,
    ) -> "tuple[int, Iterator[bytes]]":
        """The status, and the body as it arrives. `timeout` bounds each wait."""
        address, link = self._connect()
        fields = {
            "Host": address["url"].partition("://")[2],
            "Authorization": f"Bearer {self._token or address['key']}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "Content-Length": str(len(body)),
            SERVER_HEADER: os.environ.get(SERVER_VARIABLE, "").strip(),
            **(headers or {}),
        }
        lines = [f"{method} {target} HTTP/1.0", *(f"{k}: {v}" for k, v in fields.items())]
        if not all(line.isprintable() for line in lines):
            link.close()
            raise ValueError("a request line holds a control character")
        chunks = _exchange(link, "\r\n".join([*lines, "", ""]).encode() + body, timeout)
        head = next(chunks)
        if f"{RUN_HEADER}: {address['run']}".encode() not in head.lower():
            raise _unavailable(f"Another program answers at {address['url']}.")
        return int(head.split()[1]), chunks

    def _connect(self) -> "tuple[dict[str, Any], _socket.socket]":
        deadline = time.monotonic() + self._start_budget
        found = _dial(self._data_dir)
        if found and self._start_budget and _is_older(found[0].get("version", __version__)):
            found = self._after_upgrade(*found, deadline)
        while found is None:
            if not self._start_budget or not may_autostart():
                raise UnavailableError(
                    "The server is not running.", remedy="Start the app, or `ai-memory serve`."
                )
            if time.monotonic() > deadline:
                raise _unavailable("The server did not start.")
            start_server(self._data_dir)
            time.sleep(0.02)
            found = _dial(self._data_dir)
        return found

    def _after_upgrade(
        self, address: "dict[str, Any]", link: _socket.socket, deadline: float
    ) -> "tuple[dict[str, Any], _socket.socket] | None":
        """Have an older server start over as the installed version, with the same arguments."""
        link.close()
        answer = Connection(self._data_dir, start_budget=0).request(
            "POST", "/api/upgrade", timeout=self._start_budget
        )
        while answer.status == _RESTARTING and time.monotonic() < deadline:
            if (read_address(self._data_dir) or address)["run"] != address["run"]:
                break
            time.sleep(0.02)
        return _dial(self._data_dir)


def read_address(data_dir: str) -> "dict[str, Any] | None":
    """`run/server.json`. A server that was killed leaves it behind."""
    try:
        text = small_files.read(os.path.join(data_dir, "run", "server.json"))
        return quick_json.loads(text) if text else None
    except ValueError:
        return None


def may_autostart() -> bool:
    return os.environ.get("AI_MEMORY_NO_AUTOSTART", "").lower() in ("", "0", "false", "no")


def own_command(data_dir: str) -> list[str]:
    """How to run this installation's `ai-memory`, whether or not it is on the path."""
    if getattr(sys, "frozen", False):
        name = "ai-memory.exe" if sys.platform == "win32" else "ai-memory"
        # The running program may be the app, beside it.
        return [os.path.join(os.path.dirname(sys.executable), name), "--data-dir", data_dir]
    return [sys.executable, "-P", "-m", "ai_memory", "--data-dir", data_dir]


def installed_version(data_dir: str) -> str:
    """The version on disk now, which after an upgrade is not the one that is running."""
    import subprocess

    done = subprocess.run(
        [*own_command(data_dir), "--version"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    return "".join(done.stdout.split()[-1:])


def server_command(data_dir: str) -> list[str]:
    return [*own_command(data_dir), "serve"]


def start_server(data_dir: str) -> None:
    """Start a detached server that exits when idle, unless another caller just did."""
    stamp = os.path.join(data_dir, "run", "starting")
    os.makedirs(os.path.dirname(stamp), 0o700, exist_ok=True)
    try:
        if abs(time.time() - os.path.getmtime(stamp)) < _STARTING_GRACE_SECONDS:
            return
        small_files.remove(stamp)
    except FileNotFoundError:
        pass
    try:
        os.close(os.open(stamp, os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        [*server_command(data_dir), "--on-demand"],
        cwd=data_dir,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def _is_older(version: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text.split(".") if part.isdecimal()]

    return numbers(version) < numbers(__version__)


def _dial(data_dir: str) -> "tuple[dict[str, Any], _socket.socket] | None":
    address = read_address(data_dir)
    if not address or not {"url", "pid", "key", "run"} <= address.keys():
        return None
    host, _, port = address["url"].partition("://")[2].rpartition(":")
    link = _socket.socket(_socket.AF_INET6 if "[" in host else _socket.AF_INET)
    try:
        if sys.platform != "win32":  # There, this call would end the process.
            os.kill(address["pid"], 0)
        link.settimeout(1)
        link.connect((host.strip("[]").encode(), int(port)))
    except OSError:
        link.close()
        return None
    return address, link


def _exchange(link: _socket.socket, request: bytes, timeout: float | None) -> "Iterator[bytes]":
    """Send a request; yield the answer's head, then its body in pieces."""
    try:
        link.settimeout(timeout)
        try:
            link.sendall(request)
        except ConnectionError:
            pass  # The server may refuse a large body early, and its answer says why.
        received = b""
        while b"\r\n\r\n" not in received:
            if not (piece := link.recv(65536)):
                raise ConnectionResetError("closed before an answer")
            received += piece
        head, _, piece = received.partition(b"\r\n\r\n")
        yield head
        stated = head.lower().partition(b"\r\ncontent-length:")[2].split()
        left = int(stated[0]) if stated else sys.maxsize
        while True:
            yield piece
            if (left := left - len(piece)) <= 0:
                return
            if not (piece := link.recv(65536)):
                if stated:
                    raise ConnectionResetError("closed in the middle of an answer")
                return
    except OSError as error:
        raise _unavailable(f"The server did not answer ({error}).") from error
    finally:
        link.close()


def _unavailable(problem: str) -> UnavailableError:
    return UnavailableError(problem, remedy="Run `ai-memory serve` to see why.")
