"""Reading and replacing the small files that hooks share with the server."""

import os
import sys
import time

_TRIES_ON_WINDOWS = 40


def read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read().decode().removeprefix("\ufeff")
    except (FileNotFoundError, NotADirectoryError):
        return None


def write(path: str, text: str, *, durable: bool = False) -> None:
    """Make an owner-only file appear whole. Only `durable` ones are sure to outlast a power cut."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, f".{name}.{os.urandom(4).hex()}")
    write_through(partial, path, text.encode(), durable=durable)


def write_through(partial: str, path: str, content: bytes, *, durable: bool) -> None:
    """Write the new file `partial`, which is in the folder of `path`, and rename it to that."""
    os.makedirs(os.path.dirname(path) or os.curdir, 0o700, exist_ok=True)
    try:
        with open(partial, "xb", opener=owner_only) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace_when_free(partial, path)
    except BaseException:  # Also Ctrl-C.
        remove(partial)
        raise


def replace_when_free(source: str, target: str) -> None:
    """Windows refuses while anyone has the file open, as hooks and virus scanners often do."""
    for _ in range(_TRIES_ON_WINDOWS if sys.platform == "win32" else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.05)
    return os.replace(source, target)


def owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def remove(path: str) -> bool:
    """Whether this call removed the file. Of several callers at once, only one does."""
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def name_for(text: str) -> str:
    """A file name that stands for any text, and is the text itself when that is plain."""
    if len(text) <= 100 and text.isascii() and text.replace("-", "").replace("_", "").isalnum():
        return text
    from binascii import crc32

    plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in text[-80:])
    return f"{plain.strip('-')}-{crc32(text.encode(errors='replace')):08x}"
