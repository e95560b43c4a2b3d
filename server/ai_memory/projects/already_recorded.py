"""Says what stays of a folder's past when capture is turned off there. It needs no server."""

from collections.abc import Iterator

from ai_memory.common.text import count
from ai_memory.projects.registry import Projects
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks import quick_json
from ai_memory_hooks.capture.checkout import find_checkout
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.locations import is_within


def already_recorded(folder: DataFolder, projects: Projects, path: str) -> str:
    known = projects.checkouts()
    checkouts = {main for main in [*known, *_waiting_in(folder)] if is_within(main, path)}
    found = {known.get(main) or projects.resolve(main).project for main in checkouts}
    # A repository that has moved is not yet known under this path.
    if find_checkout(path).is_git:
        own = projects.resolve(path).project
        if (folder.wiki / str(own)).is_dir():
            found.add(own)
    if not found:
        return "Nothing has been recorded there."
    lines = ["What was recorded before is kept, and agents can still search it."]
    for name in sorted(map(str, found)):
        pages = len(list((folder.wiki / name).rglob("*.md")))
        kept = f"its sessions and {count(pages, 'page')}" if pages else "its sessions"
        lines.append(f"To destroy {kept}, run `ai-memory purge project {name}`.")
    if Policy(path, str(folder.root)).server not in ("", "local"):
        lines.append("What was sent to its team server stays there until it is purged there.")
    return "\n".join(lines)


def _waiting_in(folder: DataFolder) -> Iterator[str]:
    """The checkouts of events that no server has read yet."""
    for file in folder.spool.glob("[!.]*.json"):
        try:
            yield str(quick_json.loads(file.read_text("utf-8"))["main"])
        except (OSError, ValueError, KeyError):
            continue  # The server has just taken it, or will set it aside.
