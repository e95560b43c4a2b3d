"""Where the server listens."""

import ipaddress
import socket
from dataclasses import dataclass

from pydantic import PositiveFloat

from ai_memory.settings import Section
from ai_memory_hooks.errors import UserError

DEFAULT_BIND = "127.0.0.1:49374"


class ServerSettings(Section):
    bind: str | None = None
    allowed_hosts: list[str] | str = ""
    idle_exit_minutes: PositiveFloat = 10

    @property
    def host_names(self) -> tuple[str, ...]:
        hosts = self.allowed_hosts
        names = hosts.split(",") if isinstance(hosts, str) else hosts
        return tuple(name.strip().lower() for name in names if name.strip())


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    note: str | None = None

    @property
    def url(self) -> str:
        """The address for clients on this machine."""
        host, port = self.socket.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(bind: str | None) -> Listener:
    """Other tools use the default port too, so we insist only on one that the user chose."""
    host, port = _parse(bind or DEFAULT_BIND)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return Listener(socket.create_server((host, port), family=family, backlog=512))
    except OSError as error:
        if bind:
            raise UserError(
                f"The server cannot listen on {bind}: {error.strerror}.",
                remedy="Choose another address with --bind.",
            ) from error
    note = f"Another program has port {port}, so a free one was taken."
    return Listener(socket.create_server((host, 0), backlog=512), note)


def _parse(bind: str) -> tuple[str, int]:
    host, _, port = bind.rpartition(":")
    host = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
        if not 0 <= int(port) <= 65535:
            raise ValueError(port)
    except ValueError as error:
        raise UserError(
            f"{bind!r} is not an address.", remedy=f"Write it like {DEFAULT_BIND}."
        ) from error
    if not is_loopback:
        raise UserError(f"{host} is not a loopback address.", remedy="Bind to 127.0.0.1 or [::1].")
    return host, int(port)
