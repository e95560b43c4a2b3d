"""Where the server listens, and what it takes to listen beyond this machine."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import PositiveFloat

from ai_memory.storage.settings import SettingsTable
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import DEFAULT_ADDRESS

_BACKLOG = 512
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class ServerSettings(SettingsTable):
    bind: str | None = None
    allowed_hosts: list[str] | str = ""
    tls_cert: Path | None = None
    tls_key: Path | None = None
    # The address of a reverse proxy, whose X-Forwarded-For and -Proto are then believed.
    trusted_proxy: str = ""
    requests_per_second: PositiveFloat = 100
    idle_exit_minutes: PositiveFloat = 10

    @property
    def host_names(self) -> tuple[str, ...]:
        hosts = self.allowed_hosts
        names = hosts.split(",") if isinstance(hosts, str) else hosts
        return tuple(host_name(name.strip()) for name in names if name.strip())


@dataclass(frozen=True)
class Listeners:
    # Plain HTTP that loopback can reach. Hooks speak nothing else.
    local: socket.socket
    # The address that was asked for, when it cannot serve as the local one too.
    public: socket.socket | None = None
    tls: ssl.SSLContext | None = None
    is_beyond_loopback: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return _url("http", self.local)

    @property
    def public_url(self) -> str:
        return _url("https" if self.tls else "http", self.public or self.local)


def host_name(host: str) -> str:
    """Of `HOST`, `HOST:PORT` or `[V6]:PORT`."""
    host = host.lower()
    if host.startswith("["):
        return host[1:].partition("]")[0]
    return host if host.count(":") > 1 else host.partition(":")[0]


def listen(settings: ServerSettings) -> Listeners:
    host, port = _parse(settings.bind or DEFAULT_ADDRESS)
    is_beyond, tls, notes = not ipaddress.ip_address(host).is_loopback, _tls(settings), []
    if is_beyond and not settings.host_names:
        raise UserError(
            f"Serving at {host} needs the names that clients will call this server by.",
            remedy="Give them with --allowed-host, or in AI_MEMORY_ALLOWED_HOSTS.",
        )
    if is_beyond and not tls:
        notes.append(
            "There is no TLS, so keys and work cross the network in the clear. "
            "Use --tls-cert and --tls-key, or a reverse proxy."
        )
    try:
        asked = _listener(host, port)
    except OSError as error:
        # Other tools use the default port too, so we insist only on one that the user chose.
        if settings.bind:
            raise UserError(
                f"The server cannot listen on {settings.bind}: {error.strerror}.",
                remedy="Choose another address with --bind.",
            ) from error
        asked = _free_port()
        notes.append(f"Another program has port {port}, so a free one was taken.")
    if tls or (is_beyond and host not in _LOOPBACK_OF):
        return Listeners(_free_port(), asked, tls, is_beyond, notes)
    return Listeners(asked, None, None, is_beyond, notes)


def _free_port() -> socket.socket:
    return _listener("127.0.0.1", 0)


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    # Connections inherit this. Without it, each answer on a reused one waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _url(scheme: str, listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = _LOOPBACK_OF.get(host, host)
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def _tls(settings: ServerSettings) -> ssl.SSLContext | None:
    if not settings.tls_cert and not settings.tls_key:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert or "", settings.tls_key, password="")
    except OSError as error:
        raise UserError(
            f"The certificate and its key cannot be loaded: {error.strerror}.",
            remedy="Give two PEM files that match, with --tls-cert and --tls-key.",
        ) from error
    return context


def _parse(bind: str) -> tuple[str, int]:
    host, _, port = bind.rpartition(":")
    host = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
    try:
        ipaddress.ip_address(host)
        if not 0 <= int(port) <= 65535:
            raise ValueError(port)
    except ValueError as error:
        raise UserError(
            f"{bind!r} is not an address.", remedy=f"Write it like {DEFAULT_ADDRESS}."
        ) from error
    return host, int(port)
