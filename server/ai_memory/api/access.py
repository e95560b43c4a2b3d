import time
from dataclasses import dataclass, field
from hmac import compare_digest
from secrets import token_hex

from ai_memory.api.sign_in import SignIn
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
    last_request: float = field(default_factory=time.monotonic)
    requests_per_second: float = 100

    def __post_init__(self) -> None:
        self.users, self.audit = Users(self.folder), Audit(self.folder)
        # Named after the run, so that two servers on one host do not sign each other out.
        self.sign_in = SignIn(f"ai-memory-{self.run_id}", self.user_with)

    def user_with(self, digest: str) -> str | None:
        """Empty for the server's own user, and None for a secret that opens nothing."""
        own = (credentials.digest(self.local_key), credentials.token_digest(self.folder) or "")
        if any(compare_digest(digest, each) for each in own):
            return ""
        return self.users.user_with(digest)
