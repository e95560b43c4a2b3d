"""A server's address, as people type it."""

from urllib.parse import urlsplit

from ai_memory_hooks.errors import UserError


def plain_url(url: str) -> str:
    return url.strip().rstrip("/").removesuffix("/mcp")


def by_number(url: str) -> str:
    """The spelling that a local server gives its own address."""
    return url.replace("://localhost:", "://127.0.0.1:")


def checked_url(url: str) -> str:
    plain = plain_url(url)
    try:
        parts = urlsplit(plain)
        has_more = parts.username or parts.password or parts.query or parts.fragment
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or has_more or " " in plain or not plain.isprintable():
        raise UserError(
            "That is not a server's plain http or https address.",
            remedy="Write it like https://HOST:PORT, with no credentials in it.",
        )
    return plain
