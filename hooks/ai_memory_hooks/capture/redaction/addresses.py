"""Secrets inside addresses: `scheme://user:password@host`, and the path of a webhook."""

from ai_memory_hooks.capture.redaction import looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, SECRET_PATHS, Span, positions
from ai_memory_hooks.capture.redaction.reading import line_before, skip, up_to, word_at


def find(text: str) -> list[Span]:
    found = [_in_address(text, position + 3) for position in positions(text, "://")]
    found += [_before_tcp(text, position) for position in positions(text, "@tcp(")]
    found += [_in_pgpass(text, position + 6) for position in positions(text, ":5432:")]
    found += [_in_oracle_address(text, position) for position in positions(text, "jdbc:oracle:")]
    for path in SECRET_PATHS:
        found += [_in_path(text, position + len(path)) for position in positions(text, path)]
    return [span for span in found if span]


def _in_address(text: str, start: int) -> Span | None:
    address = up_to(word_at(text, start), '"', "`", "://")
    login = up_to(address, "/").rpartition("@")[0]
    if not login and "@" in address:
        # Either a password holds a slash, or a path after `host:port` holds an at sign.
        login = up_to(address, "@")
        host, colon, port = up_to(login, "/").partition(":")
        if not colon or not port or port.isdigit() or host.startswith("["):
            return None
    user, _, password = login.partition(":")
    if not login or "[" in login.partition(":")[0]:  # Brackets show a syntax.
        return None
    if looks.is_random(user) and password in ("", "x-oauth-basic"):
        return start, start + len(user)
    return _password(start + len(user) + 1, password)


def _before_tcp(text: str, end: int) -> Span | None:
    """As Go's MySQL driver writes it: `user:password@tcp(host)`."""
    login = line_before(text, end).rpartition(" ")[2]
    password = login.rpartition("://")[2].partition(":")[2]
    return _password(end - len(password), password)


def _in_pgpass(text: str, start: int) -> Span | None:
    """`host:5432:database:user:password`"""
    fields = up_to(word_at(text, start), '"', "'", "`").split(":")
    if len(fields) != 3 or not fields[1].replace("-", "_").isidentifier():
        return None
    return _password(start + len(fields[0]) + len(fields[1]) + 2, fields[2])


def _in_oracle_address(text: str, start: int) -> Span | None:
    """`jdbc:oracle:thin:user/password@host`"""
    user, _, password = word_at(text, start).rpartition("@")[0].partition("/")
    return _password(start + len(user) + 1, password)


def _password(start: int, password: str) -> Span | None:
    if looks.is_stand_in(password) or looks.names_itself(password):
        return None
    return start, start + len(password)


def _in_path(text: str, start: int) -> Span | None:
    end = skip(text, start, ALPHANUMERIC + "/_-")
    last_step = text[start:end].rstrip("/").rpartition("/")[2]
    if looks.is_random(last_step) and not looks.is_stand_in(last_step):
        return start, end
    return None
