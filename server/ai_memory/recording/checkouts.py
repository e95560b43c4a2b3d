"""Asks git about the checkouts that a session has worked in."""

import os
from collections.abc import Callable, Collection

from ai_memory.projects.registry import Projects
from ai_memory.projects.routing import Routing
from ai_memory.recording.between_hooks import BetweenHooks
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions import git_state
from ai_memory.sessions.events import GitState, Site
from ai_memory.sessions.git_state import Status
from ai_memory.sessions.paths import OWN_CHECKOUT, in_full, name_in, path_to
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.checkout import find_checkout
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError

_MAX_OTHER_CHECKOUTS = 4


class Checkouts:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        between_hooks: BetweenHooks,
        projects: Projects,
        clock: Callable[[], float],
    ) -> None:
        self._folder, self._store, self._between_hooks = folder, store, between_hooks
        self._projects, self._clock = projects, clock

    def read_own(self, session: Session, edited: Collection[str] = ()) -> GitState | None:
        """The session's own checkout as it is now."""
        policy = self._policy(session, OWN_CHECKOUT)
        return git_state.read_git_state(policy, edited, self._clock()) if policy else None

    def read_main(self, session: Session) -> GitState | None:
        """The checkout where the session's work is, as it is now."""
        changes = self._store.work(session.key).changes
        checkout = changes.main_checkout
        policy = self._policy(session, checkout)
        if not policy or not (status := git_state.read_status(policy)):
            return None
        names = git_state.names_in(checkout, changes)
        return git_state.git_state(status, policy, names, self._clock(), checkout)

    def note_all(self, session: Session) -> None:
        """Journal what has become of the session's changes, in each checkout."""
        changes = self._store.work(session.key).changes
        others = [*changes.checkouts_with_work, *reversed(changes.other_checkouts)]
        for checkout in list(dict.fromkeys([OWN_CHECKOUT, *others]))[: _MAX_OTHER_CHECKOUTS + 1]:
            policy = self._policy(session, checkout)
            if policy and (status := git_state.read_status(policy)):
                self._store.append(session.key, self._reading(session, checkout, policy, status))

    def note_reverts(self, session: Session, files: Collection[str]) -> None:
        """Of these files only. The spool may hold later events, so nothing else can be told yet."""
        changes = self._store.work(session.key).changes
        for checkout in {changes.checkout_of(file) or OWN_CHECKOUT for file in files}:
            policy = self._policy(session, checkout)
            if policy and (status := git_state.read_status(policy)):
                reverted = self._reverted(session, checkout, policy, status)
                if not set(files).isdisjoint(reverted):
                    state = self._reading(session, checkout, policy, status)
                    self._store.append(session.key, state)

    def sites(self, session: Session) -> tuple[Site, ...]:
        """Where the next agent should be offered its work. None if only in its own checkout."""
        checkouts = self._store.work(session.key).changes.checkouts_with_work
        if session.machine or checkouts == [OWN_CHECKOUT]:
            return ()
        own, found = Site(project=session.project, worktree=session.worktree), []
        for checkout in checkouts:
            root = in_full(checkout, session.worktree)
            if checkout == OWN_CHECKOUT:
                found.append(own)
            elif not os.path.isdir(root):  # A worktree that has been removed.
                found.append(Site(project=session.project, worktree=root))
            else:
                found.append(Site(project=self._projects.resolve(root).project, worktree=root))
                # A submodule, or one of several repositories in a folder, is part of that folder.
                is_repository = find_checkout(root).main == root
                found += [own] if is_repository and not os.path.isabs(checkout) else []
        return tuple(dict.fromkeys(found))

    def _policy(self, session: Session, checkout: str) -> Policy | None:
        root = in_full(checkout, session.worktree)
        if session.machine or not os.path.isdir(root):
            return None
        try:
            policy = Policy(root, str(self._folder.root))
            if session.server and checkout != OWN_CHECKOUT:
                route = Routing(self._folder).route(policy.server, root)
                return policy if route == session.server else None
        except UserError:  # Choices that cannot be read allow nothing.
            return None
        return policy

    def _reading(self, session: Session, checkout: str, policy: Policy, status: Status) -> GitState:
        changes = self._store.work(session.key).changes
        taken = {*changes.pending, *self._edited_by_others(session)}
        written = [
            name
            for name in git_state.written_by_commands(status, policy, changes.writing_spans)
            if not any(file.startswith(path_to(checkout, name)) for file in taken)
            if not os.path.exists(os.path.join(policy.folder, name, ".git"))
        ]
        names = [*git_state.names_in(checkout, changes), *written]
        found = {
            "written": tuple(path_to(checkout, name) for name in written),
            "reverted": self._reverted(session, checkout, policy, status),
        }
        state = git_state.git_state(status, policy, names, self._clock(), checkout)
        return state.model_copy(update=found)

    def _reverted(
        self, session: Session, checkout: str, policy: Policy, status: Status
    ) -> tuple[str, ...]:
        changes = self._store.work(session.key).changes
        has_moved = self._between_hooks.has_head_moved_since(session, policy.checkout.worktree)
        if has_moved is None:
            earlier = changes.readings.get(checkout)
            has_moved = not earlier or earlier.head != status.head
        edited_at = {
            name_in(checkout, file): edit.at
            for file, edit in changes.pending.items()
            if changes.checkout_of(file) == checkout and not edit.has_head_moved
        }
        reverted = [] if has_moved else git_state.reverted_of(status, policy, edited_at)
        return tuple(path_to(checkout, name) for name in reverted)

    def _edited_by_others(self, session: Session) -> set[str]:
        """A neighbour's edit during one of this session's commands is still the neighbour's."""
        neighbours = (s for s in self._store.live.values() if s.worktree == session.worktree)
        works = [self._store.work(other.key) for other in neighbours if other is not session]
        return {file for work in works for file in work.changes.pending}
