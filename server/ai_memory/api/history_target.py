"""Which file of which project a request for its history names."""

import os

from ai_memory.api.dependencies import checked_path, is_remote
from ai_memory.history.target import Target, checked_name, target_by_name, target_on_disk
from ai_memory.projects.project import Project
from ai_memory.team_server.engine_like import EngineLike
from ai_memory_hooks.capture.checkout import real_folder
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import is_within


def target_of(engine: EngineLike, project: Project | None, folder: str | None, file: str) -> Target:
    """`project` is the one that the request names, or else that of `folder`."""
    file = checked_name(file)
    here = engine.projects.resolve(checked_path(folder)) if folder else None
    is_in_folder = here is not None and here.project == project
    # The files of a caller on another machine are never looked for on this one.
    if not is_remote(engine) and (is_in_folder or os.path.isabs(file)):
        path = os.path.normpath(os.path.join(folder or "", file))
        path = os.path.join(real_folder(os.path.dirname(path)), os.path.basename(path))
        place = engine.projects.resolve(_nearest_folder(path))
        if here and not os.path.exists(os.path.join(place.worktree, ".git")):
            # Outside git, sessions name files from the folder that they started in.
            place = here if is_within(path, here.worktree) else place
        return target_on_disk(place.project, place.worktree, path, engine.folder.root)
    if not project:
        raise UserError("No project was named.", remedy="Pass `cwd`, or `workspace` and `project`.")
    return target_by_name(project, file)


def checkout_of(engine: EngineLike, project: Project, folder: str | None) -> Policy | None:
    """The one that the caller is in, if it is the project's and on this machine."""
    if not folder or is_remote(engine):
        return None
    here = engine.projects.resolve(checked_path(folder))
    return Policy(here.worktree, str(engine.folder.root)) if here.project == project else None


def _nearest_folder(path: str) -> str:
    """A deleted file's folder may be gone too."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
