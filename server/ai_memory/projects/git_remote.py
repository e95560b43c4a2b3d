"""Which repository a checkout is of, by its remotes."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache

from ai_memory.common.git import git

_REMOTE = re.compile(
    r"\w[\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/+([^?#]+)|(?:[^/]*@)?([^/:@]{2,}):(?!//)/*([^?#]+)"
)
# Hosts that give one repository different addresses for SSH and for HTTPS.
_RESPELLINGS = (
    (r"^(?:www|ssh|altssh)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    (r"^ssh\.dev\.azure\.com/v3/([^/]+/[^/]+)/", r"dev.azure.com/\1/_git/"),
    (r"^([^/]*(?:bitbucket|stash)[^/]*)/scm/([^/]+/[^/]+)$", r"\1/\2"),
)
# Remotes of these names are where a repository came from, which strangers may share.
_SOURCE_NAMES = ("upstream", "template", "starter", "boilerplate")


@dataclass(frozen=True)
class GitRemotes:
    """Each is `HOST/PATH`, or empty."""

    origin: str = ""
    upstream: str = ""

    @property
    def is_fork(self) -> bool:
        """A fork keeps its upstream's name. What is made from a template gets a new one."""
        return bool(self.origin) and last_name(self.origin) == last_name(self.upstream)

    @property
    def repositories(self) -> set[str]:
        """Those that a checkout with these remotes is a clone of."""
        if self.is_fork:
            return {self.origin, self.upstream}
        return {self.origin} if self.origin else set()


def name_of(identity: str) -> str:
    """`github.com/acme/api` is `acme-api`."""
    return "-".join(identity.split("/")[1:]) or identity


def last_name(identity: str) -> str:
    """`github.com/acme/api` is `api`."""
    return identity.rpartition("/")[2]


def owner_of(identity: str) -> str:
    """`github.com/acme/api` is `acme`, on any host."""
    return "/".join(identity.split("/")[1:-1])


def identity_of(url: str) -> str | None:
    """One spelling for a remote's SSH and HTTPS addresses, without credentials."""
    if not (found := _REMOTE.match(url.strip())):
        return None
    host, path = filter(None, found.groups())
    return respelled(f"{host}/{path.rstrip('/')}".lower().removesuffix(".git"))


def respelled(identity: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        identity = re.sub(pattern, replacement, identity)
    return identity


def config_version(main: str) -> str:
    """Changes whenever the remotes may have. Empty outside git."""
    for name in (".git/config", ".git", "HEAD"):
        try:
            status = os.stat(os.path.join(main, name))
        except OSError:
            continue
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""


def identities_by_name(main: str) -> dict[str, str]:
    """The remotes that are on a network. Raises OSError if git gives no answer."""
    version = config_version(main)
    return dict(_read_identities(main, version)) if version else {}


def read_remotes(main: str) -> GitRemotes:
    """Raises OSError if git gives no answer."""
    identities = identities_by_name(main)
    own = [identity for name, identity in identities.items() if name not in _SOURCE_NAMES]
    origin = identities.get("origin") or next(iter(own), "")
    return GitRemotes(origin, identities.get("upstream", ""))


@lru_cache(maxsize=256)
def _read_identities(main: str, version: str) -> tuple[tuple[str, str], ...]:
    if (listing := git(main, "config", "--local", "--list")) is None:
        raise OSError("git gave no answer")
    urls = dict(re.findall(r"(?m)^remote\.(.+?)\.url=(.*)$", listing))
    return tuple((name, identity) for name, url in urls.items() if (identity := identity_of(url)))
