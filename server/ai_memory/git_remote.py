"""Which repository a checkout is of, by its remote."""

import os
import re
from functools import lru_cache

from ai_memory.user_git import git

_REMOTE = re.compile(
    r"\w[\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/+([^?#]+)|(?:[^/]*@)?([^/:@]{2,}):(?!//)/*([^?#]+)"
)


def name_of(identity: str) -> str:
    """`github.com/acme/api` is `acme-api`."""
    return "-".join(identity.split("/")[1:]) or identity


def identity_of(url: str) -> str | None:
    """One spelling for a remote's SSH and HTTPS addresses, without credentials."""
    if not (found := _REMOTE.match(url.strip())):
        return None
    host, path = filter(None, found.groups())
    return f"{host}/{path.rstrip('/').removesuffix('.git')}".lower()


def remote_identity(main: str) -> str | None:
    """Raises OSError if it cannot be told: the folder is gone, or git gave no answer."""
    for name in (".git/config", ".git", "HEAD"):
        if os.path.exists(path := os.path.join(main, name)):
            return _read_remote(main, os.stat(path).st_mtime_ns)
    os.stat(main)
    return None


@lru_cache(maxsize=256)
def _read_remote(main: str, config_version: int) -> str | None:
    if (listing := git(main, "config", "--local", "--list")) is None:
        raise OSError("git gave no answer")
    urls = dict(re.findall(r"(?m)^remote\.(.+?)\.url=(.*)$", listing))
    preferred = [urls.get(name, "") for name in ("upstream", "origin")]
    return next(filter(None, map(identity_of, [*preferred, *urls.values()])), None)
