"""Decides which project a folder belongs to. Hooks, MCP and the CLI all ask here."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ai_memory.common.names import folded, safe_name
from ai_memory.projects import remote_checkouts, rule
from ai_memory.projects.choices import carry_choices
from ai_memory.projects.known import Known, KnownCheckout, Move
from ai_memory.projects.plain_folders import enclosing_project_folder
from ai_memory.projects.project import DEFAULT_WORKSPACE, Place, Project
from ai_memory.projects.projects_file import ProjectsFile
from ai_memory.projects.relatives import relatives
from ai_memory.projects.sighting import Sighting
from ai_memory.projects.tracking import Tracker, rebased
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.checkout import Checkout, is_linked_worktree
from ai_memory_hooks.capture.marker import Marker
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.locations import is_within


class Projects:
    """Safe to call from any thread."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._store = ProjectsFile(folder)
        self._listeners: list[Callable[[Move], None]] = []
        self._move_sessions: Callable[[Move], None] | None = None
        with self._store.held():
            pass  # A file that is broken is reported now, and one of format 1 is upgraded.

    def on_move(self, listener: Callable[[Move], None]) -> None:
        """It hears before the move is saved, so again after a crash. It must not call back."""
        self._listeners.append(listener)

    def move_sessions_with(self, mover: Callable[[Move], None]) -> None:
        """Moves wait in the file until a process that holds the journal has followed them."""
        self._move_sessions = mover
        self._follow_moves()

    def is_waiting(self, move: Move) -> bool:
        with self._store.to_read() as known:
            return move in known.moves

    def checkouts(self) -> dict[str, Project]:
        """Each main checkout that has been seen, with its project."""
        with self._store.to_read() as known:
            present = (each for each in known.local() if each.projects and not each.is_replaced)
            return {each.path: each.latest_project for each in present}

    def all(self) -> set[Project]:
        """Those that have a checkout, on any machine."""
        with self._store.to_read() as known:
            return {project for checkout in known.checkouts for project in checkout.projects}

    def named(self, workspace: str | None, name: str) -> Project:
        """The project that someone means by these names: in any letter case, or its old ones."""
        project = Project(safe_name(workspace or DEFAULT_WORKSPACE), safe_name(name))
        with self._store.to_read() as known:
            return known.spelled(project)

    def resolve(
        self,
        folder: str,
        *,
        remember: bool = False,
        confirm: bool = False,
        checkout: Checkout | None = None,
    ) -> Place:
        """`checkout` is what a hook saw; the folder may be gone by now.

        Only `remember` makes a new checkout known. A known one is followed by any call.
        `confirm` is the user's word that the folder's marker is to be obeyed, and remembers too.
        """
        with self._tracking() as (known, tracker):
            place, _ = self._place(
                known, tracker, folder, checkout, remember=remember or confirm, confirm=confirm
            )
        return place

    def whole_of(self, folder: str) -> str:
        """The folder itself; or for a submodule or a subfolder outside git, what it is part of."""
        part = self.resolve(folder)
        if part.worktree == part.main or is_linked_worktree(part.worktree):
            return folder
        return part.main if self.resolve(part.main).project == part.project else folder

    def relatives(self, folder: str, *, noted_since: float = 0) -> dict[Project, str]:
        """Projects that may be this folder's too, each with the reason."""
        with self._tracking() as (known, tracker):
            place, checkout = self._place(known, tracker, folder)
            if checkout.noted_at < noted_since:
                return {}
            return relatives(known, checkout, place.project)

    def split(self, folder: str) -> None:
        """Give this folder's checkout a project of its own."""
        with self._tracking() as (known, tracker):
            place, checkout = self._place(known, tracker, folder, remember=True)
            if place.resolved_by == "marker":
                raise UserError(
                    f"A marker puts this checkout in {place.project}.",
                    remedy="Name another project in .ai-memory.toml.",
                )
            if known.members(place.project) == [checkout]:
                raise UserError(
                    f"No other checkout shares {place.project}.",
                    remedy="To give it another name, run `ai-memory project rename NAME`.",
                )
            tracker.leave_project(checkout, may_join_another=False)

    def report_on(self, worktree: str, project: Project) -> remote_checkouts.Report:
        """What a team server is told of the checkout that has this worktree in this project."""
        with self._store.to_read() as known:
            for checkout in known.local():
                worktrees = map(checkout.filed_under, (checkout.path, *checkout.parts))
                if project in checkout.own.values() and worktree in worktrees:
                    path = checkout.filed_under(checkout.path)
                    return remote_checkouts.Report(
                        id=checkout.id, path=path, remotes=checkout.remotes
                    )
        return remote_checkouts.Report()

    def of_origin(
        self,
        named: Project,
        origin: str,
        report: remote_checkouts.Report | None = None,
        *,
        remember: bool = False,
    ) -> Project:
        """The project of a checkout on another machine, which knows it as `named`."""
        if not origin:
            return self.named(named.workspace, named.name)
        report = report or remote_checkouts.Report()
        if not remember:
            with self._store.to_read() as known:
                return remote_checkouts.project_of(known, named, origin, report)
        with self._tracking() as (known, tracker):
            project = remote_checkouts.project_of(known, named, origin, report)
            tracker.is_changed = remote_checkouts.note(known, named, project, origin, report)
        return project

    def redirect(self, source: Project, target: Project) -> None:
        """For `merge` and `rename`. Whatever led to the one leads to the other from now on."""
        with self._tracking() as (known, tracker):
            _hand_over_gone_checkouts(known, tracker, source, target)
            for checkout in known.members(source):
                checkout.replace_project(source, target)
            for checkout in known.members(target):
                checkout.joined_by = ""  # The user's word outlasts a change of remote.
            known.renamed = {
                name: target if project == source else project
                for name, project in known.renamed.items()
                if name != folded(str(target))
            }
            known.renamed[folded(str(source))] = target
            tracker.is_changed = True

    def forget(self, project: Project) -> None:
        """For `purge`."""
        with self._tracking() as (known, tracker):
            for checkout in known.members(project):
                checkout.replace_project(project, None)
            known.checkouts = [each for each in known.checkouts if each.projects]
            known.renamed = {old: new for old, new in known.renamed.items() if new != project}
            tracker.is_changed = True

    @contextmanager
    def _tracking(self) -> Iterator[tuple[Known, Tracker]]:
        with self._store.held() as known:
            waited = len(known.moves)
            tracker = Tracker(known, partial(carry_choices, self._folder))
            yield known, tracker
            for move in known.moves[waited:]:
                for listener in self._listeners:
                    listener(move)
            if tracker.is_changed:
                self._store.save()
            has_moves = bool(known.moves)
        if has_moves:
            self._follow_moves()

    def _follow_moves(self) -> None:
        """With the store let go: the journal's lock is always taken before it."""
        if not self._move_sessions:
            return
        with self._store.held() as known:
            moves = list(known.moves)
        for move in moves:
            self._move_sessions(move)
            with self._store.held() as known:
                known.moves = [each for each in known.moves if each != move]
                self._store.save()

    def _place(
        self,
        known: Known,
        tracker: Tracker,
        folder: str,
        found: Checkout | None = None,
        *,
        remember: bool = False,
        confirm: bool = False,
    ) -> tuple[Place, KnownCheckout]:
        """First which checkout the folder is in, then which project that checkout works in."""
        policy = Policy(folder, str(self._folder.root))
        found = found or policy.checkout
        root = _root_of(known, found)
        marker = _naming_marker(policy, found, root)
        checkout = tracker.checkout_for(root, closely=remember)
        # The two paths differ only for events that waited while their checkout was moved.
        worktree = rebased(found.worktree, root.path, checkout.path)
        if worktree != checkout.path:
            tracker.note_part(checkout, worktree, remember=remember)

        # A marker decides, if it is the user's own or leads into no stranger's project.
        marked = _marked_project(known, marker, checkout, root)
        is_users_word = confirm or _is_above(marker, worktree, checkout.path)
        if marked and (is_users_word or rule.may_join(known, checkout, marked)):
            if remember:
                tracker.admit(checkout, marked, None)
            return Place(marked, worktree, checkout.path, "marker"), checkout

        # Otherwise the checkout has its own project, which it shares only with its clones.
        workspace = rule.workspace_of(marker)
        project = rule.own_project(known, checkout, workspace, os.path.basename(checkout.path))
        if remember:
            tracker.admit(checkout, project, workspace)
        resolved_by = "remote" if checkout.remotes.origin else "path"
        # A marker that was not obeyed is reported, so that the user can confirm it.
        unconfirmed = marked if marked != project else None
        place = Place(project, worktree, checkout.path, resolved_by, unconfirmed, checkout.key)
        return place, checkout


def _root_of(known: Known, found: Checkout) -> Sighting:
    """The checkout that a worktree is, or is a part of."""
    here = Sighting(found.worktree)
    # A known checkout stays one, even if it has been moved into another.
    if rule.recognise(known, here):
        return here
    # A linked worktree or a submodule belongs to the checkout that git names.
    if found.main != found.worktree:
        return Sighting(found.main)
    if owner := _remembered_owner(known, here):
        return Sighting(owner.path)
    # Outside git, nothing but an earlier session says where a project's folder begins.
    if not here.is_git and (parent := enclosing_project_folder(known, here.path)):
        return Sighting(parent)
    return here


def _remembered_owner(known: Known, part: Sighting) -> KnownCheckout | None:
    """For a part that is gone, or a linked worktree that has lost its way to a moved repository."""
    is_linked = os.path.isfile(os.path.join(part.path, ".git"))
    if part.exists and not is_linked:
        return None
    for checkout in known.local():
        if checkout.is_replaced or part.path not in checkout.parts:
            continue
        # A new folder at the same path has another id. One that is gone has none.
        if not part.folder_id or part.folder_id == checkout.parts[part.path]:
            return checkout
    return None


def _naming_marker(policy: Policy, found: Checkout, root: Sighting) -> Marker | None:
    """The folder's own, else that of a root which the policy could not know of."""
    if policy.naming_marker or root.path == found.main:
        return policy.naming_marker
    return Policy(root.path, policy.data_dir, policy.choices).naming_marker


def _marked_project(
    known: Known, marker: Marker | None, checkout: KnownCheckout, root: Sighting
) -> Project | None:
    if marker and (project := rule.named_by(known, marker)):
        return project
    # A checkout that is gone has taken its marker along. Its late events go where that last led.
    if not root.exists and not checkout.own and checkout.by_marker:
        return checkout.by_marker[-1]
    return None


def _is_above(marker: Marker | None, worktree: str, main: str) -> bool:
    """A marker above the checkout is the user's own. One inside it may have come with a clone."""
    if marker is None:
        return False
    return not is_within(marker.folder, worktree) and not is_within(marker.folder, main)


def _hand_over_gone_checkouts(
    known: Known, tracker: Tracker, source: Project, target: Project
) -> None:
    """If the two have one checkout left between them, it is where the other side's work goes on."""
    local = [each for each in known.local() if {source, target} & set(each.projects)]
    present = list(filter(rule.is_in_place, local))
    if len(present) != 1:
        return
    other_side = target if source in present[0].projects else source
    for checkout in local:
        if checkout is not present[0] and other_side in checkout.projects:
            tracker.hand_over(checkout, present[0])
