"""Brings what is known of checkouts up to date with what is seen of them."""

import os
from collections.abc import Callable

from ai_memory.common.names import folded
from ai_memory.projects import rule
from ai_memory.projects.git_remote import GitRemotes, config_version
from ai_memory.projects.known import Known, KnownCheckout, Move, new_id
from ai_memory.projects.project import Project
from ai_memory.projects.sighting import Sighting
from ai_memory_hooks.capture.folder_id import folder_id
from ai_memory_hooks.locations import is_within

_MOST_MARKS = 6
_MOST_PARTS = 200
_MOST_FORMER_PATHS = 10


def note_sighting(checkout: KnownCheckout, seen: Sighting) -> None:
    checkout.folder_id, checkout.git_id = seen.folder_id, seen.git_id
    still_there = seen.marks
    kept = [mark for mark in checkout.marks if mark in still_there]
    checkout.marks = list(dict.fromkeys([*seen.own_marks, *kept]))[:_MOST_MARKS]
    checkout.ancestry = seen.ancestry
    note_remotes(checkout, seen)


def note_remotes(checkout: KnownCheckout, seen: Sighting) -> None:
    version = config_version(seen.path)
    if version != checkout.config_version and seen.remotes is not None:
        checkout.remotes, checkout.config_version = seen.remotes, version


def rebased(path: str, old: str, new: str) -> str:
    """Where a path is once the folder `old` has become `new`."""
    return new + path[len(old) :] if is_within(path, old) else path


class Tracker:
    """For one look at a folder. `carry_choices` is given a checkout's old and new paths."""

    def __init__(self, known: Known, carry_choices: Callable[[str, str], None]) -> None:
        self._known, self._carry_choices = known, carry_choices
        self.is_changed = False

    def checkout_for(self, seen: Sighting, *, closely: bool) -> KnownCheckout:
        """The known checkout, up to date; or a new one that is not on the list yet.

        `closely` renews its marks too, which reads more than most callers should wait for.
        """
        checkout = rule.recognise(self._known, seen)
        if not seen.exists:
            return checkout or KnownCheckout(path=seen.path)
        if seen.git_id and (not checkout or checkout.git_id != seen.git_id):
            # A new clone must not pass for an older one, or join it by a remote that it gave up.
            for path in list(rule.renamed_clones(self._known, seen)):
                self.checkout_for(Sighting(path), closely=False)
                checkout = rule.recognise(self._known, seen)
        occupant = self._known.at(seen.path)
        if occupant and occupant is not checkout:
            self._set_aside(occupant)
        if not checkout:
            checkout = KnownCheckout(path=seen.path)
            note_sighting(checkout, seen)
            if checkout.remotes.origin:
                self._read_all_remotes()
            return checkout
        if checkout.path != seen.path or checkout.is_replaced:
            self._move(checkout, seen.path)
        if closely or (checkout.folder_id, checkout.git_id) != (seen.folder_id, seen.git_id):
            self._renew(checkout, seen)
        if checkout.config_version != config_version(seen.path):
            self._read_all_remotes()
        return checkout

    def admit(self, checkout: KnownCheckout, project: Project, workspace: str | None) -> None:
        """`workspace` is where the project is its own. With None, a marker names the project."""
        self.is_changed |= checkout.was_by_marker != (workspace is None)
        checkout.was_by_marker = workspace is None
        if workspace is None and project not in checkout.by_marker:
            checkout.by_marker.append(project)
        elif workspace is not None and not checkout.own_in(workspace):
            if any(member is not checkout for member in self._known.members(project)):
                checkout.joined_by = checkout.remotes.origin
            checkout.own[folded(workspace)] = project
        else:
            return
        if checkout not in self._known.checkouts:
            self._known.checkouts.append(checkout)
        self.is_changed = True

    def note_part(self, checkout: KnownCheckout, path: str, *, remember: bool) -> None:
        """A linked worktree can be moved without its repository."""
        identity = folder_id(path)
        if checkout.parts.get(path) == identity or not os.path.isdir(path):
            return
        former = next((old for old, each in checkout.parts.items() if each == identity), None)
        if identity and former:
            del checkout.parts[former]
            self._known.moves.append(Move(old=former, new=path))
        elif not remember:
            return
        checkout.parts = dict([*checkout.parts.items(), (path, identity)][-_MOST_PARTS:])
        self.is_changed = True

    def leave_project(self, checkout: KnownCheckout, *, may_join_another: bool) -> None:
        """Its sessions and handoffs go with it. The pages that it shared stay."""
        name = os.path.basename(checkout.path)
        for workspace, old in list(checkout.own.items()):
            joined = rule.project_of_clones(self._known, checkout, workspace)
            if not may_join_another or not joined or joined == old:
                joined = rule.new_project(self._known, checkout, old.workspace, name)
            self._refile(checkout, workspace, joined)
        self._forget_joining(checkout)

    def hand_over(self, gone: KnownCheckout, heir: KnownCheckout) -> None:
        """The user has said that they are one project, so its waiting work can be taken up."""
        self._known.moves.append(Move(old=gone.filed_under(gone.path), new=heir.path))
        self.is_changed = True

    def _refile(self, checkout: KnownCheckout, workspace: str, project: Project) -> None:
        self._known.moves += [
            Move(old=worktree, new=worktree, projects=(checkout.own[workspace], project))
            for worktree in (checkout.path, *checkout.parts)
        ]
        checkout.own[workspace] = project

    def _forget_joining(self, checkout: KnownCheckout) -> None:
        checkout.left_by, checkout.joined_by = checkout.joined_by, ""
        # So that a team server takes it for a new checkout too.
        checkout.id, checkout.old_key = new_id(), ""
        self.is_changed = True

    def _renew(self, checkout: KnownCheckout, seen: Sighting) -> None:
        before = dict(vars(checkout))
        note_sighting(checkout, seen)
        # A change of remotes has consequences, which `_read_all_remotes` draws.
        checkout.remotes, checkout.config_version = before["remotes"], before["config_version"]
        self.is_changed |= vars(checkout) != before

    def _read_all_remotes(self) -> None:
        """Of the others too: a remote is theirs only while they have it."""
        changed = []
        for checkout in self._known.local():
            remotes, version = checkout.remotes, checkout.config_version
            if version != config_version(checkout.path) and rule.is_in_place(checkout):
                note_remotes(checkout, Sighting(checkout.path))
                self.is_changed |= checkout.config_version != version
                if checkout.remotes.origin != remotes.origin:
                    changed.append((checkout, remotes.origin))
        for checkout, former in changed:
            if rule.has_gone_its_own_way(self._known, checkout):
                self.leave_project(checkout, may_join_another=True)
            elif clones := rule.left_behind_by(self._known, checkout, former):
                checkout.first_origin = former
                self._part_with(clones)

    def _part_with(self, clones: list[KnownCheckout]) -> None:
        """The first clone keeps the project. The others stay together in a new one."""
        for clone in clones:
            if not rule.is_in_place(clone):
                # Its sessions stay, but its remote must lead no further clone to them.
                clone.remotes, clone.config_version = GitRemotes(), ""
        present = list(filter(rule.is_in_place, clones))
        for clone in present:
            name = os.path.basename(clone.path)
            for workspace, old in list(clone.own.items()):
                project = present[0].own.get(workspace, old)
                if project == old:
                    project = rule.new_project(self._known, clone, old.workspace, name)
                self._refile(clone, workspace, project)
            self._forget_joining(clone)
            if clone is not present[0]:
                clone.joined_by = clone.remotes.origin

    def _set_aside(self, checkout: KnownCheckout) -> None:
        """It may yet turn up elsewhere. Until then, the newcomer must not get its work."""
        checkout.is_replaced = True
        for worktree in _own_folders(checkout):
            self._known.moves.append(Move(old=worktree, new=checkout.filed_under(worktree)))
        self.is_changed = True

    def _move(self, checkout: KnownCheckout, path: str) -> None:
        old = checkout.path
        self._carry_choices(old, path)
        for worktree in _own_folders(checkout):
            move = Move(old=checkout.filed_under(worktree), new=rebased(worktree, old, path))
            self._known.moves.append(move)
        checkout.parts = {rebased(part, old, path): each for part, each in checkout.parts.items()}
        checkout.former_paths = [*checkout.former_paths, old][-_MOST_FORMER_PATHS:]
        checkout.path, checkout.is_replaced = path, False
        self.is_changed = True


def _own_folders(checkout: KnownCheckout) -> list[str]:
    """Its folder, and the parts that go wherever that goes."""
    return [checkout.path, *(part for part in checkout.parts if is_within(part, checkout.path))]
