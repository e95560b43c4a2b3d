"""A provider's key. It is filed under the address, so it is never sent to another."""

import os

from ai_memory.storage.credentials import ask_keyring, keyring_takes
from ai_memory.upkeep.dreaming.settings import DreamSettings
from ai_memory_hooks.errors import UnavailableError
from ai_memory_hooks.locations import APP_NAME

KEY_VARIABLE = "AI_MEMORY_DREAM_API_KEY"
_SERVICE = f"{APP_NAME} dream"


def store_key(url: str, key: str) -> None:
    if not keyring_takes(_SERVICE, url, key):
        raise UnavailableError(
            "The keyring did not take the key, and it is never written to a file.",
            remedy=f"Unlock or start a keyring, or give the server {KEY_VARIABLE}.",
        )


def read_key(settings: DreamSettings) -> str:
    if (key := os.environ.get(KEY_VARIABLE, "")) or not settings.has_key:
        return key.strip()
    import keyring

    remedy = f"Store it with `ai-memory dream setup --key`, or give the server {KEY_VARIABLE}."
    try:
        return ask_keyring(lambda: keyring.get_password(_SERVICE, settings.url)) or ""
    except UnavailableError as error:
        raise UnavailableError(error.problem, remedy=remedy) from error
