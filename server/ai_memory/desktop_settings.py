"""The `[desktop]` table of config.toml, shared by the app and `ai-memory open`.

It is read without `SettingsTable`, because pydantic would add a sixth to the idle app's memory.
"""

import tomllib
from dataclasses import dataclass, fields

from ai_memory.data_folder import DataFolder
from ai_memory_hooks.errors import UserError

TABLE = "desktop"


@dataclass(frozen=True, kw_only=True)
class DesktopSettings:
    # An opener's id, "custom" for `open_command`, or "auto" for the first one installed.
    open_pages_with: str = "auto"
    open_files_with: str = "auto"
    open_command: str = ""
    # A command that the agent's is appended to, such as "alacritty -e". Empty finds one.
    terminal: str = ""
    theme: str = "system"
    notify_capture: bool = True
    notify_ready: bool = True
    notify_claimed: bool = True
    notify_trouble: bool = True
    notify_with_text: bool = True
    guide_seen: bool = False

    @classmethod
    def load(cls, folder: DataFolder) -> "DesktopSettings":
        remedy = f"Correct it in {folder.config}."
        try:
            table = dict(tomllib.loads(folder.config.read_text("utf-8-sig")).get(TABLE, {}))
        except FileNotFoundError:
            return cls()
        except (ValueError, TypeError) as error:
            raise UserError(f"The settings cannot be read: {error}.", remedy=remedy) from error
        given = [field for field in fields(cls) if field.name in table]
        for field in given:
            if type(table[field.name]) is not field.type:
                wanted = "true or false" if field.type is bool else "text in quotes"
                raise UserError(f"{TABLE}.{field.name} must be {wanted}.", remedy=remedy)
        return cls(**{field.name: table[field.name] for field in given})

    @staticmethod
    def save(folder: DataFolder, **values: str | bool) -> None:
        from ai_memory.settings import SettingsTable

        class Desktop(SettingsTable):
            table = TABLE

        Desktop.save(folder, **values)
