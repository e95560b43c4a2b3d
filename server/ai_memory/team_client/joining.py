"""Adds a server, after trying its key if the server can be reached."""

from dataclasses import replace
from urllib.parse import urlsplit

from ai_memory.contract.team import Joined
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.projects.server_url import checked_url
from ai_memory_hooks.errors import UnavailableError, UserError
from ai_memory_hooks.locations import LOOPBACK_NAMES

_TRY_SECONDS = 5


def join(servers: Routing, server: TeamServer, key: str) -> Joined:
    from ai_memory.team_client.http import ServerHttp

    if not key or not key.isascii() or not key.isprintable():
        raise UserError("That is not a key.", remedy="Paste the one that `user add` printed.")
    server = replace(server, name=server.name.lower(), url=checked_url(server.url))
    servers.check_name(server.name)
    warnings, user = [], None
    address = urlsplit(server.url)
    if address.scheme == "http" and address.hostname not in LOOPBACK_NAMES:
        warnings.append("Without https, your key and your work cross the network in the clear.")
    http = ServerHttp(server, key)
    try:
        user = http.user(_TRY_SECONDS)
    except UnavailableError as error:
        warnings.append(f"{error.problem} The key has not been tried.")
    finally:
        http.close()
    key_in = servers.add(server, key)
    return {
        "name": server.name,
        "url": server.url,
        "user": user,
        "key_in": key_in,
        "warnings": warnings,
    }
