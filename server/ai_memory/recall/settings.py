"""The one switch for recall."""

from ai_memory.storage.settings import SettingsTable


class RecallSettings(SettingsTable):
    table = "recall"

    enabled: bool = True
