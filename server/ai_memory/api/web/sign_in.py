"""One-time links, and the cookie that each is exchanged for."""

import threading
import time
from collections.abc import Callable

from starlette.requests import HTTPConnection
from starlette.types import Scope

from ai_memory.credentials import digest, new_secret
from ai_memory_hooks.errors import UnauthorizedError

LINK_SECONDS = 5 * 60
VISIT_SECONDS = 12 * 60 * 60
_REMEDY = "Run `ai-memory web` for a new link."


def is_web_path(path: str) -> bool:
    return path == "/web" or path.startswith("/web/")


class SignIn:
    """Kept in memory, so a restart signs every browser out."""

    def __init__(self, cookie: str, clock: Callable[[], float] = time.time) -> None:
        self.cookie = cookie
        self._clock = clock
        self._lock = threading.Lock()
        # By the digest of each secret: when it lapses, and for a link, where it leads.
        self._links: dict[str, tuple[float, str]] = {}
        self._visits: dict[str, float] = {}

    def new_code(self, destination: str) -> str:
        code, now = new_secret(), self._clock()
        with self._lock:
            self._links = {key: link for key, link in self._links.items() if link[0] > now}
            self._links[digest(code)] = now + LINK_SECONDS, destination
        return code

    def redeem(self, code: str) -> tuple[str, str]:
        """The cookie's value, and where to go."""
        visit, now = new_secret(), self._clock()
        with self._lock:
            lapses, destination = self._links.pop(digest(code), (0, ""))
            if lapses <= now:
                raise UnauthorizedError(
                    "This link was used already, or is too old.", remedy=_REMEDY
                )
            self._visits = {key: until for key, until in self._visits.items() if until > now}
            self._visits[digest(visit)] = now + VISIT_SECONDS
        return visit, destination

    def accepts(self, scope: Scope) -> bool:
        """The cookie opens only this view: browsers share cookies between a host's ports."""
        if scope.get("method") != "GET" or not is_web_path(scope["path"]):
            return False
        visit = HTTPConnection(scope).cookies.get(self.cookie, "")
        if self._visits.get(digest(visit), 0) <= self._clock():
            raise UnauthorizedError("This browser is not signed in.", remedy=_REMEDY)
        return True
