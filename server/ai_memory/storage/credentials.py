"""The bearer token. It lives in the OS keyring, and the server keeps only its hash.

A locked keyring blocks on its prompt, so every call to it here has a deadline.
"""

import hashlib
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ai_memory.common.threads import on_own_thread
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks.errors import UnavailableError
from ai_memory_hooks.locations import APP_NAME

TOKEN_VARIABLE = "AI_MEMORY_AUTH_TOKEN"
KEYRING_SECONDS = 10.0

T = TypeVar("T")


def new_secret() -> str:
    """The prefix lets redaction recognise our own secrets."""
    return "aim_" + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def token_storage(folder: DataFolder) -> str:
    """Where the token is: environment, file, keyring or none. The keyring is not asked."""
    if os.environ.get(TOKEN_VARIABLE):
        return "environment"
    if token_file(folder).exists():
        return "file"
    return "keyring" if _digest_file(folder).exists() else "none"


def token_place(folder: DataFolder) -> str:
    """The same, in words."""
    return {
        "environment": f"in {TOKEN_VARIABLE}",
        "file": f"in the owner-only file {token_file(folder)}, because no keyring was usable",
        "keyring": "in the OS keyring",
        "none": "not made yet; `ai-memory init` makes it",
    }[token_storage(folder)]


def token_file(folder: DataFolder) -> Path:
    return folder.root / "token"


def token_digest(folder: DataFolder) -> str | None:
    if token := os.environ.get(TOKEN_VARIABLE):
        return digest(token)
    file = _digest_file(folder)
    return file.read_text().strip() if file.exists() else None


def ensure_token(folder: DataFolder) -> str:
    """Make a token unless there is one, and return where it is kept."""
    if token_storage(folder) == "none":
        rotate_token(folder)
    return token_storage(folder)


def read_token(folder: DataFolder, seconds: float = KEYRING_SECONDS) -> str:
    match token_storage(folder):
        case "environment":
            return os.environ[TOKEN_VARIABLE]
        case "file":
            return token_file(folder).read_text().strip()
        case "none":
            return rotate_token(folder, seconds)
    token = read_secret(str(folder.root), token_file(folder), seconds)
    if not token or digest(token) != token_digest(folder):
        raise UnavailableError(
            "The keyring does not hold this data folder's token.",
            remedy="Make a new one with `ai-memory token rotate`.",
        )
    return token


def rotate_token(folder: DataFolder, seconds: float = KEYRING_SECONDS) -> str:
    """The old token stops working at once."""
    token = new_secret()
    keep_secret(str(folder.root), token_file(folder), token, seconds)
    write_atomically(_digest_file(folder), digest(token).encode())
    return token


def keep_secret(account: str, file: Path, secret: str, seconds: float = KEYRING_SECONDS) -> str:
    """In the keyring, or with no usable one, in the owner-only file. Returns which."""
    if keyring_takes(APP_NAME, account, secret, seconds):
        file.unlink(missing_ok=True)
        return "keyring"
    write_atomically(file, secret.encode())
    return "file"


def keyring_takes(
    service: str, account: str, secret: str, seconds: float = KEYRING_SECONDS
) -> bool:
    import keyring

    def store() -> bool:
        keyring.set_password(service, account, secret)
        # The null backend accepts a password and keeps nothing.
        return keyring.get_password(service, account) == secret

    try:
        return ask_keyring(store, seconds)
    except UnavailableError:
        return False


def read_secret(account: str, file: Path, seconds: float = KEYRING_SECONDS) -> str | None:
    if file.exists():
        return file.read_text().strip()
    import keyring

    return ask_keyring(lambda: keyring.get_password(APP_NAME, account), seconds)


def ask_keyring(call: Callable[[], T], seconds: float = KEYRING_SECONDS) -> T:
    try:
        return on_own_thread(call).result(seconds)
    except Exception as error:  # Each backend has errors of its own.
        is_locked = isinstance(error, TimeoutError) or "Locked" in type(error).__name__
        raise UnavailableError(
            "The keyring is locked." if is_locked else "No keyring is available.",
            remedy=f"{'Unlock it' if is_locked else 'Start one'}, or set {TOKEN_VARIABLE}.",
        ) from error


def _digest_file(folder: DataFolder) -> Path:
    return folder.root / "token.sha256"
