"""The checkouts that a session has worked in, and what there is to ask git about each."""

import os
from collections.abc import Collection
from itertools import islice

from ai_memory.projects.registry import Projects
from ai_memory.projects.routing import Routing
from ai_memory.recording.bookmarks import Bookmarks
from ai_memory.recording.git.checkout_reading import CheckoutQuestion
from ai_memory.recording.store.session_store import SessionStore
from ai_memory.sessions import git_status
from ai_memory.sessions.events import GitState, Site
from ai_memory.sessions.git_status import Status
from ai_memory.sessions.paths import OWN_CHECKOUT, in_full, name_in
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.capture.checkout import find_checkout
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError

_MAX_CHECKOUTS = 5
# Sessions whose end was never heard can pile up in a checkout. Only the last active count.
MOST_NEIGHBOURS = 8


class Checkouts:
    def __init__(
        self, folder: DataFolder, store: SessionStore, bookmarks: Bookmarks, projects: Projects
    ) -> None:
        self._folder, self._store = folder, store
        self._bookmarks, self._projects = bookmarks, projects

    def policy(self, session: Session, checkout: str) -> Policy | None:
        """None unless it is a git checkout on this machine that may be read for this session."""
        root = in_full(checkout, session.worktree)
        if session.machine or not os.path.isdir(root):
            return None
        try:
            policy = Policy(root, str(self._folder.root))
            if session.server and checkout != OWN_CHECKOUT:
                route = Routing(self._folder).route(policy.server, root)
                if route != session.server:
                    return None
        except UserError:  # Choices that cannot be read allow nothing.
            return None
        return policy if policy.checkout.is_git else None

    def policy_of_work(self, session: Session) -> Policy | None:
        """Of the checkout where most of the session's work is."""
        return self.policy(session, self._store.work(session.key).changes.main_checkout)

    def state_of_work(
        self, session: Session, policy: Policy, status: Status, now: float
    ) -> GitState:
        """What a status of that checkout says about the session's changes."""
        changes = self._store.work(session.key).changes
        names = git_status.names_in(changes.main_checkout, changes)
        return git_status.git_state(status, policy, names, now, changes.main_checkout)

    def questions(self, session: Session) -> list[CheckoutQuestion]:
        changes = self._store.work(session.key).changes
        checkouts = [OWN_CHECKOUT, *changes.checkouts_with_work, *reversed(changes.other_checkouts)]
        return self._questions(session, list(dict.fromkeys(checkouts))[:_MAX_CHECKOUTS])

    def questions_about(self, session: Session, files: Collection[str]) -> list[CheckoutQuestion]:
        changes = self._store.work(session.key).changes
        checkouts = {changes.checkout_of(file) or OWN_CHECKOUT for file in files}
        return self._questions(session, sorted(checkouts))

    def sites(self, session: Session) -> tuple[Site, ...]:
        """Where the next agent should be offered its work. None if only in its own checkout."""
        checkouts = self._store.work(session.key).changes.checkouts_with_work
        if session.machine or checkouts == [OWN_CHECKOUT]:
            return ()
        sites = (site for checkout in checkouts for site in self._sites_of(session, checkout))
        return tuple(dict.fromkeys(sites))

    def _sites_of(self, session: Session, checkout: str) -> list[Site]:
        own = Site(project=session.project, worktree=session.worktree)
        if checkout == OWN_CHECKOUT:
            return [own]
        root = in_full(checkout, session.worktree)
        if not os.path.isdir(root):  # A worktree that has been removed.
            return [Site(project=session.project, worktree=root)]
        site = Site(project=self._projects.resolve(root).project, worktree=root)
        # A submodule, or one of several repositories in a folder, is part of that folder too.
        is_part_of_own = not os.path.isabs(checkout) and find_checkout(root).main == root
        return [site, own] if is_part_of_own else [site]

    def _questions(self, session: Session, checkouts: list[str]) -> list[CheckoutQuestion]:
        policies = {checkout: self.policy(session, checkout) for checkout in checkouts}
        return [
            self._question(session, each, policy) for each, policy in policies.items() if policy
        ]

    def _question(self, session: Session, checkout: str, policy: Policy) -> CheckoutQuestion:
        changes = self._store.work(session.key).changes
        bookmark = self._bookmarks.get(session.key)
        reflog_sizes = bookmark.reflog_sizes if bookmark else {}
        last_reading = changes.readings.get(checkout)
        edited_at = {
            name_in(checkout, file): edit.at
            for file, edit in changes.pending.items()
            if changes.checkout_of(file) == checkout and not edit.has_head_moved
        }
        return CheckoutQuestion(
            checkout=checkout,
            names=git_status.names_in(checkout, changes),
            edited_at=edited_at,
            writing_spans=changes.writing_spans,
            reflog_size=reflog_sizes.get(policy.checkout.worktree, 0),
            last_head=last_reading.head if last_reading else None,
            policy=policy,
            edited_by_tools=frozenset([*changes.pending, *self._edited_by_neighbours(session)]),
        )

    def _edited_by_neighbours(self, session: Session) -> list[str]:
        live = self._store.live_last_active_first()
        beside = (s for s in live if s.worktree == session.worktree and s is not session)
        works = [self._store.work(other.key) for other in islice(beside, MOST_NEIGHBOURS)]
        return [file for work in works for file in work.changes.pending]
