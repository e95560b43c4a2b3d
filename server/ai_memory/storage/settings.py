"""`config.toml`. Each part of the product declares its own table, as a subclass."""

import tomllib
from typing import ClassVar, Self

import tomlkit
from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks.errors import UserError


class SettingsTable(BaseSettings):
    """One table. `AI_MEMORY_<TABLE>__<KEY>` overrides a key; with no table, `AI_MEMORY_<KEY>`."""

    model_config = SettingsConfigDict(extra="ignore", env_ignore_empty=True)
    table: ClassVar[str] = ""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @classmethod
    def load(cls, folder: DataFolder) -> Self:
        document = tomllib.loads(_checked_text(folder))
        values = document.get(cls.table, {}) if cls.table else document
        prefix = f"AI_MEMORY_{cls.table}__" if cls.table else "AI_MEMORY_"
        try:
            return cls(**{**values, "_env_prefix": prefix})
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(str(part) for part in (cls.table, *first["loc"]) if part != "")
            raise UserError(
                f"The setting {key} is wrong: {first['msg']}.",
                remedy=f"Correct it in {folder.config} or in its AI_MEMORY_ variable.",
            ) from error

    @classmethod
    def save(cls, folder: DataFolder, **values: object) -> None:
        """Set keys of this table, keeping the rest of the file as the user wrote it."""
        document = tomlkit.parse(_checked_text(folder))
        (document.setdefault(cls.table, tomlkit.table()) if cls.table else document).update(values)
        write_atomically(folder.config, tomlkit.dumps(document).encode())


def _checked_text(folder: DataFolder) -> str:
    try:
        text = folder.config.read_text("utf-8-sig")
        tomllib.loads(text)
    except FileNotFoundError:
        return ""
    except ValueError as error:
        raise UserError(
            f"{folder.config} is not valid TOML: {error}.", remedy="Correct that line."
        ) from error
    return text
