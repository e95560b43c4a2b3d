"""The rule that decides whose a project is. These functions change nothing."""

import os
from collections.abc import Iterator
from itertools import count, islice

from ai_memory.common.names import folded, safe_name
from ai_memory.projects.git_remote import GitRemotes, last_name, name_of, owner_of, respelled
from ai_memory.projects.known import Known, KnownCheckout
from ai_memory.projects.project import DEFAULT_WORKSPACE, Project
from ai_memory.projects.sighting import Sighting
from ai_memory_hooks.capture.marker import Marker

# Leaves room for a number within the longest name that a folder is given.
_MOST_BEFORE_NUMBER = 54
_MOST_NEIGHBOURS = 1000


def own_project(known: Known, checkout: KnownCheckout, workspace: str, name: str) -> Project:
    """The project of a checkout that no marker speaks for. `name` is for one with no remote."""
    return (
        checkout.own_in(workspace)
        or project_of_clones(known, checkout, workspace)
        or new_project(known, checkout, workspace, name)
    )


def recognise(known: Known, seen: Sighting) -> KnownCheckout | None:
    """The known checkout that this folder is, wherever it was before."""
    occupant = known.at(seen.path)
    if not seen.exists:
        # Events can outlive their checkout's stay at a path.
        return occupant or _once_at(known, seen.path)
    if occupant and _has_id_of(occupant, seen):
        return occupant
    # This comes before the path, which says least: two checkouts may have changed places.
    if moved := _moved_here(known, seen):
        return moved
    if occupant and (_is_cloned_again(occupant, seen) or _has_only_a_path(occupant, seen)):
        return occupant
    return _gone_before_format_2(known, seen)


def is_in_place(checkout: KnownCheckout) -> bool:
    """Whether it is still where it was last seen."""
    if checkout.is_replaced or not checkout.is_on_this_machine:
        return False
    there = Sighting(checkout.path)
    if not there.exists:
        return False
    return (
        _has_id_of(checkout, there)
        or not there.marks.isdisjoint(checkout.marks)
        or _has_only_a_path(checkout, there)
    )


def project_of_clones(known: Known, checkout: KnownCheckout, workspace: str) -> Project | None:
    """The project of other clones of its repository, or of the one that it is a fork of."""
    others = [each for each in known.checkouts if each is not checkout and each.own_in(workspace)]
    origin = checkout.remotes.origin
    # The same origin is the surest tie, so it beats any fork that was seen earlier.
    for other in others:
        if origin and other.remotes.origin == origin:
            return other.own_in(workspace)
    for other in others:
        project = other.own_in(workspace)
        is_related = _share_a_repository(checkout.remotes, other.remotes)
        if project and is_related and not _has_rival_fork(known, project, checkout):
            return project
    return None


def new_project(known: Known, checkout: KnownCheckout, workspace: str, name: str) -> Project:
    """Strangers of one name get numbers."""
    # Names that begin with `_`, such as `_global`, are reserved.
    base = safe_name(name_of(checkout.remotes.origin or name).lstrip("_"))
    candidates = (Project(workspace, each) for each in _numbered(base))
    free = next(each for each in candidates if _is_free_for(known, each, checkout))
    return known.spelled(free)


def has_gone_its_own_way(known: Known, checkout: KnownCheckout) -> bool:
    """Whether a second clone was pointed at a repository of another name, as a template's is."""
    origin = checkout.remotes.origin
    if not checkout.joined_by:
        return False  # It was there first, or the user put it there.
    if last_name(origin) == last_name(checkout.joined_by):
        return False  # The repository has only changed its host or its owner.
    members = (member for project in checkout.own.values() for member in known.members(project))
    fellows = [member for member in members if member is not checkout]
    if origin and any(each.remotes.origin == origin for each in fellows):
        return False  # Another clone has the new origin too, so the repository was renamed.
    # With no other clone left, this one is where the project's work goes on.
    return any(map(is_in_place, fellows))


def left_behind_by(known: Known, checkout: KnownCheckout, former: str) -> list[KnownCheckout]:
    """The clones that joined it by the origin it had, if its new one is another repository.

    A rename keeps the owner and a transfer keeps the name. Leaving a template keeps neither.
    """
    origin = checkout.remotes.origin
    if not former or last_name(origin) == last_name(former):
        return []
    if origin and owner_of(origin) == owner_of(former):
        return []
    projects = set(checkout.own.values())
    fellows = [each for each in known.local() if projects & set(each.own.values())]
    on_former = [each for each in fellows if each.remotes.origin == former]
    # One that was there first, or that the user merged in, has as good a claim to the project.
    if any(each.joined_by != former for each in on_former):
        return []
    return on_former


def renamed_clones(known: Known, seen: Sighting) -> Iterator[str]:
    """The new paths of known clones of the same repository that were renamed where they are."""
    for checkout in known.local():
        is_clone = seen.remotes and _share_a_repository(checkout.remotes, seen.remotes)
        if not is_clone or not checkout.git_id or is_in_place(checkout):
            continue
        for path in _folders_beside(checkout.path):
            if path != seen.path and Sighting(path).git_id == checkout.git_id:
                yield path
                break


def workspace_of(marker: Marker | None) -> str:
    stated = marker.values.get("workspace", "").strip() if marker else ""
    return safe_name(stated or DEFAULT_WORKSPACE)


def named_by(known: Known, marker: Marker) -> Project | None:
    """The project that a marker asks for. Its `identity` beats its `project`."""
    workspace = workspace_of(marker)
    if identity := respelled(marker.values.get("identity", "").strip().lower()):
        return _project_of_repository(known, identity, workspace)
    if name := marker.values.get("project", "").strip():
        return known.spelled(Project(workspace, safe_name(name)))
    return None


def may_join(known: Known, checkout: KnownCheckout, project: Project) -> bool:
    """For a marker inside a checkout, which may have come with a clone or a template."""
    members = known.members(project)
    if not members:
        # No other checkout's memory is at stake, unless the name is a reserved one.
        return not project.name.startswith("_")
    if checkout in members:
        return True
    is_clone = any(_share_a_repository(checkout.remotes, each.remotes) for each in members)
    return is_clone and not _has_rival_fork(known, project, checkout)


def _project_of_repository(known: Known, remote: str, workspace: str) -> Project:
    """That of a known clone, else the one that a first clone would be named for."""
    for checkout in known.checkouts:
        is_clone = remote in checkout.remotes.repositories or checkout.old_key == f"remote:{remote}"
        if is_clone and (project := checkout.own_in(workspace)):
            return project
    return known.spelled(Project(workspace, safe_name(name_of(remote))))


def _once_at(known: Known, path: str) -> KnownCheckout | None:
    return next((each for each in known.local() if path in each.former_paths), None)


def _moved_here(known: Known, seen: Sighting) -> KnownCheckout | None:
    """By its id after a move on one disk, else by its marks, which survive any move."""
    for checkout in known.local():
        if _has_id_of(checkout, seen) and not _is_elsewhere(checkout, seen):
            return checkout
    marks = seen.marks
    for checkout in known.local():
        if not marks.isdisjoint(checkout.marks) and not _is_elsewhere(checkout, seen):
            return checkout
    return None


def _has_id_of(checkout: KnownCheckout, seen: Sighting) -> bool:
    """A folder stays itself through `git init`. Emptied for another repository, it does not."""
    if checkout.git_id and checkout.git_id == seen.git_id:
        return True
    if not checkout.folder_id or checkout.folder_id != seen.folder_id:
        return False
    if checkout.git_id and seen.git_id:
        # `rm -rf .git && git init` is how people drop a template's history, or their own.
        return seen.is_mostly_older_than(checkout.noted_at)
    return True


def _folders_beside(path: str) -> list[str]:
    try:
        with os.scandir(os.path.dirname(path)) as entries:
            first = islice(entries, _MOST_NEIGHBOURS)
            return [each.path for each in first if each.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _is_elsewhere(checkout: KnownCheckout, seen: Sighting) -> bool:
    """Then what was seen is a copy, and not the checkout after a move."""
    return is_in_place(checkout) and not os.path.samefile(checkout.path, seen.path)


def _is_cloned_again(occupant: KnownCheckout, seen: Sighting) -> bool:
    if seen.remotes is None:
        return False
    return _share_a_repository(occupant.remotes, seen.remotes, forks=False)


def _has_only_a_path(checkout: KnownCheckout, seen: Sighting) -> bool:
    """Whether nothing else is known of it, and the folder there is not newer than our note."""
    if checkout.folder_id or checkout.marks:
        return False
    return seen.born_at is None or seen.born_at <= checkout.noted_at


def _gone_before_format_2(known: Known, seen: Sighting) -> KnownCheckout | None:
    """Of a checkout that had left its path by then, we know one remote, perhaps its upstream."""
    for checkout in known.local():
        was_seen_since = checkout.folder_id or checkout.marks
        if not checkout.old_key or was_seen_since or checkout.is_replaced:
            continue
        remote = checkout.remotes.origin
        if not remote or not seen.remotes:
            continue
        if checkout.path == seen.path and remote == seen.remotes.upstream:
            return checkout
        # A folder that was made after our note is another clone, and not this one after a move.
        is_older = seen.born_at is not None and seen.born_at <= checkout.noted_at
        if is_older and remote in seen.remotes.repositories and not os.path.isdir(checkout.path):
            return checkout
    return None


def _share_a_repository(one: GitRemotes, other: GitRemotes, *, forks: bool = True) -> bool:
    """Without `forks`, two forks of one repository do not count."""
    if not forks and one.is_fork and other.is_fork:
        return one.origin == other.origin
    return not one.repositories.isdisjoint(other.repositories)


def _has_rival_fork(known: Known, project: Project, checkout: KnownCheckout) -> bool:
    """Teammates have a fork each. One person with two has most likely made them for two clients."""
    if not checkout.remotes.is_fork:
        return False
    forks = {
        member.remotes.origin
        for member in known.members(project)
        if member.remotes.is_fork and member.machine == checkout.machine
    }
    return bool(forks) and checkout.remotes.origin not in forks


def _is_free_for(known: Known, project: Project, checkout: KnownCheckout) -> bool:
    project_now = known.spelled(project)
    if project_now in checkout.by_marker:
        return True  # Its marker is gone, and named it as we would.
    return folded(str(project)) not in known.renamed and not known.members(project_now)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name[:_MOST_BEFORE_NUMBER]}-{number}" for number in count(2))
