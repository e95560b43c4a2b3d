"""Settings files, edited so that all which is not ours stays as the user wrote it."""

from pathlib import Path

from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install.documents.document import Document, Keys, MalformedError
from ai_memory_hooks.install.documents.json_text import JsonDocument

__all__ = ["Document", "Keys", "parse"]


def parse(path: Path, content: bytes | None) -> Document:
    """Read `content` in the format of `path`. A file that is missing reads as an empty one."""
    try:
        return _format(path)(path, content or b"")
    except MalformedError as error:
        raise UserError(
            f"{path}, line {error.line}: {error.reason}. The file was left untouched.",
            remedy="Mend that line, then try again.",
        ) from error
    except RecursionError as error:
        raise UserError(
            f"{path} is nested too deeply to read, so it was left untouched.",
            remedy="Mend the file, then try again.",
        ) from error


def _format(path: Path) -> type[Document]:
    # Most users have neither kind of file, and each library is slow to import.
    match path.suffix.lower():
        case ".toml":
            from ai_memory_hooks.install.documents.toml_tree import TomlDocument

            return TomlDocument
        case ".yaml" | ".yml":
            from ai_memory_hooks.install.documents.yaml_tree import YamlDocument

            return YamlDocument
    return JsonDocument
