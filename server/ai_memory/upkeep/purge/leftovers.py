"""The last step of a purge: looks for the text in all that is left, and names each place."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from shlex import quote

from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.file_tree import files_under
from ai_memory.upkeep.purge.lineage import Lineage
from ai_memory.upkeep.purge.phrases import Phrases, is_code
from ai_memory.upkeep.purge.plan import Copy
from ai_memory.wiki.disk import page_at
from ai_memory.wiki.git.repository import Repository

_BYTES_AT_ONCE = 4 * 1024 * 1024
# A sentence in more places than this is a template's or a tool's. A key never counts as common.
_MOST_PLACES = 20


def leftovers(folder: DataFolder, repository: Repository, wanted: Iterable[str]) -> list[Copy]:
    """Those that hold the most come first."""
    phrases = Phrases(wanted)
    found, unreadable = _in_files(folder, repository, phrases)
    found |= _in_history(folder, repository, phrases, found)
    places = Counter(phrase for held in found.values() for phrase in held)
    telling = {each for each in places if places[each] <= _MOST_PLACES or is_code(each)}
    holders = [copy for copy in found if found[copy] & telling]
    return sorted(holders, key=lambda copy: -len(found[copy] & telling)) + unreadable


def _in_files(
    folder: DataFolder, repository: Repository, phrases: Phrases
) -> tuple[dict[Copy, set[str]], list[Copy]]:
    # The index has just been made anew from the pages, and git's objects are compressed.
    left_out = (folder.index, folder.root / "models", repository.git_dir / "objects")
    found: dict[Copy, set[str]] = {}
    errors: list[OSError] = []
    for file in files_under(folder.root, leaving_out=left_out.__contains__, on_error=errors.append):
        # The plan goes next, and git's index holds only the names of pages.
        if file in (folder.root / "upkeep" / "purging.json", repository.git_dir / "index"):
            continue
        try:
            if held := _in_file(file, phrases):
                found[_copy_in(folder, file)] = held
        except OSError as error:
            errors.append(error)
    unreadable = [
        Copy(str(error.filename), f"It could not be searched: {error.strerror}.")
        for error in errors
        if not isinstance(error, FileNotFoundError)
    ]
    return found, unreadable


def _in_file(file: Path, phrases: Phrases) -> set[str]:
    held = set()
    with file.open("rb") as opened:
        while piece := opened.read(_BYTES_AT_ONCE):
            held |= phrases.found_in(piece + opened.readline(_BYTES_AT_ONCE))
    return held


def _in_history(
    folder: DataFolder, repository: Repository, phrases: Phrases, named: dict[Copy, set[str]]
) -> dict[Copy, set[str]]:
    lives = Lineage(repository).lives
    blobs = {version.blob for life in lives for version in life.versions}
    in_blob = {blob: phrases.found_in(content) for blob, content in repository.contents(blobs)}
    found: dict[Copy, set[str]] = {}
    for life in lives:
        held = set().union(*(in_blob[version.blob] for version in life.versions))
        as_it_is = _copy_in(folder, folder.wiki / life.address)
        if held and as_it_is not in named:
            copy = Copy(f"the history of {life.address}", as_it_is.remedy)
            found.setdefault(copy, set()).update(held)
    return found


def _copy_in(folder: DataFolder, file: Path) -> Copy:
    if file.parent == folder.journal:
        return Copy(str(file), f"Another session: `ai-memory purge session {file.stem}`.")
    address = file.relative_to(folder.root).as_posix().removeprefix("wiki/")
    if file.is_relative_to(folder.wiki) and (place := page_at(address)):
        project, path = place
        options = f"--workspace {quote(project.workspace)} --project {quote(project.name)}"
        return Copy(str(file), f"Another page: `ai-memory purge page {quote(path)} {options}`.")
    return Copy(str(file), "Edit or delete it.")
