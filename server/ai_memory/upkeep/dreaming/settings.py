from typing import Literal

from pydantic import HttpUrl, PositiveFloat, PositiveInt

from ai_memory.storage.settings import SettingsTable

_ANTHROPIC_URL = "https://api.anthropic.com/v1"
_OLLAMA_URL = "http://127.0.0.1:11434/v1"


class DreamSettings(SettingsTable):
    """With no `model`, nothing is ever called. `enabled` adds the runs in idle time."""

    table = "dream"

    enabled: bool = False
    provider: Literal["anthropic", "openai"] = "openai"
    model: str = ""
    base_url: HttpUrl | None = None
    has_key: bool = False  # Whether to ask the keyring, which may prompt.
    daily_tokens: PositiveInt = 100_000
    idle_minutes: PositiveFloat = 5
    timeout_seconds: PositiveFloat = 120

    @property
    def url(self) -> str:
        default = _ANTHROPIC_URL if self.provider == "anthropic" else _OLLAMA_URL
        return str(self.base_url or default).rstrip("/")
