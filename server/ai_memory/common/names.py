"""Names of pages and folders that are readable, and valid on every disk we may be synced to."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from ai_memory_hooks.errors import UserError

SUFFIX = ".md"
# Generated in each project's folder. It is not a page.
HOME = "_home.md"
MAX_PATH_LENGTH = 180
_MAX_NAME_BYTES = 255
_MAX_MADE_NAME_LENGTH = 60

# Windows refuses the first seven and control characters; the rest break Obsidian's links.
_FORBIDDEN = re.compile(r'[<>:"|?*\\/\x00-\x1f\x7f\ud800-\udfff#^\[\]]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)
_AT_THE_START, _AT_THE_END = re.compile(r"\A[\s.-]+"), re.compile(r"[\s.-]+\Z")
_UNUSABLE = re.compile(r"(^|/)(\.|/|$)|[\\\x00-\x1f\ud800-\udfff]")


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, in any script."""
    kept = (
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFKC", text[:1000]).lower()
        if character not in "'’"
    )
    name = "-".join("".join(kept).split())
    if len(name) > _MAX_MADE_NAME_LENGTH:
        name = name[: _MAX_MADE_NAME_LENGTH + 1].rsplit("-", 1)[0]
    return safe_name(name)


def safe_name(text: str) -> str:
    """A folder name as close to `text` as every platform allows."""
    name = _trimmed(_FORBIDDEN.sub("-", unicodedata.normalize("NFC", text))) or "untitled"
    return _trimmed(f"_{name}") if _DEVICE.match(name) else name


def _trimmed(name: str) -> str:
    start = _AT_THE_START.sub("", name)[:_MAX_MADE_NAME_LENGTH]
    return _AT_THE_END.sub("", start)


def folded(path: str) -> str:
    """Equal for two paths that are one file on a Windows or macOS disk."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def is_plain(path: str) -> bool:
    """Relative, never climbing, and through nothing hidden such as `.git` or `.obsidian`."""
    return not _UNUSABLE.search(path)


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == SUFFIX and is_plain(path)


def page_path(given: str) -> str:
    """The path that someone means by `notes\\idea` or `./notes/idea.md`."""
    path = given.replace("\\", "/").removeprefix("./")
    if not is_plain(path) or re.match("[A-Za-z]:/", path):
        raise UserError(
            f"{given[:200]!r} is not a page path.",
            remedy="Give a path inside the project, such as notes/idea.md, in which no name "
            "starts with a dot.",
        )
    return path if is_markdown(path) else path + SUFFIX


def check_portable(path: str) -> None:
    """Refuse to create a page that Windows could not check out, or Obsidian could not link to."""
    names = path.split("/")
    if found := _FORBIDDEN.search("".join(names)):
        cause = f"holds {found[0]!r}, which Windows or Obsidian cannot use"
    elif len(path) > MAX_PATH_LENGTH or any(len(n.encode()) > _MAX_NAME_BYTES for n in names):
        cause = f"is too long (the limit is {MAX_PATH_LENGTH} characters, and 255 bytes a name)"
    elif any(_DEVICE.match(name) for name in names):
        cause = "uses a name that Windows keeps for a device"
    elif any(name != name.strip().rstrip(".") for name in names):
        cause = "has a name with a space at its edge or a dot at its end"
    elif any(name.lower().endswith(SUFFIX) for name in names[:-1]):
        cause = "has a folder that is named like a page"
    elif folded(path) == HOME:
        cause = "is kept for the project's generated home page"
    else:
        return
    raise UserError(f"The path {path[:200]!r} {cause}.", remedy="Choose another path.")


def numbered(stem: str, first_number: int = 2) -> Iterator[str]:
    """`stem.md`, then `stem-2.md` and so on, to look for one that is free."""
    yield stem + SUFFIX
    yield from (f"{stem}-{number}{SUFFIX}" for number in itertools.count(first_number))
