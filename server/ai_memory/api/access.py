import time
from collections.abc import Callable
from dataclasses import dataclass, field
from hmac import compare_digest
from secrets import token_hex

from starlette.types import Scope

from ai_memory.storage import credentials
from ai_memory.storage.data_folder import DataFolder
from ai_memory.team_server.audit import Audit
from ai_memory.team_server.users import Users


@dataclass
class Access:
    """Who may talk to this run of the server."""

    folder: DataFolder
    local_key: str = field(default_factory=credentials.new_secret)
    run_id: str = field(default_factory=lambda: token_hex(8))
    allowed_hosts: tuple[str, ...] = ()
    # Routes that need no credential.
    open_paths: set[str] = field(default_factory=lambda: {"/healthz"})
    # Other ways to prove oneself, such as the web view's cookie. Each gives the user, or None.
    also_accept: list[Callable[[Scope], str | None]] = field(default_factory=list)
    last_request: float = field(default_factory=time.monotonic)
    requests_per_second: float = 100

    def __post_init__(self) -> None:
        self.roster, self.audit = Users(self.folder), Audit(self.folder)

    def user_with(self, digest: str) -> str | None:
        """Empty for the server's own user, and None for a secret that opens nothing."""
        own = (credentials.digest(self.local_key), credentials.token_digest(self.folder) or "")
        return (
            ""
            if any(compare_digest(digest, each) for each in own)
            else self.roster.user_with(digest)
        )
