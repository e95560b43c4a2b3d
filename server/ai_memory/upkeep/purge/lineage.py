"""Follows each page through the wiki's history, whatever it was called at the time.

A path is no identity: Obsidian starts every note as `Untitled.md`.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from ai_memory.upkeep.purge.export import ExportedCommit, export
from ai_memory.upkeep.purge.page_life import ChangeId, Life, Tree, Version
from ai_memory.upkeep.purge.renames import Renames
from ai_memory.upkeep.purge.resemblance import Texts
from ai_memory.wiki.git.committer import OUTSIDE
from ai_memory.wiki.git.repository import Repository

# The authors of the commits that move a whole project.
_PROJECT_MOVERS = ("project rename", "project merge")


class Lineage:
    """Make one for each job: it does not see later commits."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._texts = Texts(repository)
        self._renames = Renames(self._texts)
        self.lives: list[Life] = []
        self.by_change: dict[ChangeId, Life] = {}
        self.current: dict[str, Life] = {}  # By address.
        self._follow([each for each in export(repository) if isinstance(each, ExportedCommit)])
        for address, life in self.current.items():
            life.address = address

    def is_current(self, life: Life) -> bool:
        return self.current.get(life.address) is life

    def holder(self, address: str, order: int) -> Life | None:
        """The page that was last put at an address, up to a point in the history."""
        earlier = [each for each in self._by_address.get(address, ()) if each.order <= order]
        return self.by_change[earlier[-1].id] if earlier else None

    def with_earlier_forms(self, lives: Iterable[Life]) -> list[Life]:
        """Adds the pages that are gone and that these began as. Never a page that still exists."""
        found = dict.fromkeys(lives)
        waiting = list(found)
        while waiting:
            life = waiting.pop()
            earlier = self._earlier_form(life)
            if earlier and earlier not in found and not self.is_current(earlier):
                found[earlier] = None
                waiting.append(earlier)
        return list(found)

    def latest_form(self, life: Life) -> Life:
        """The page that this one went on as, or itself. A rename can look like a deletion."""
        while not self.is_current(life) and (later := self._next_form(life)):
            life = later
        return life

    def _earlier_form(self, life: Life) -> Life | None:
        return life.predecessor or self._moved_in_two_steps(life) or self._recreated(life)

    def _next_form(self, life: Life) -> Life | None:
        last = life.versions[-1]
        for other in self.lives:
            first = other.versions[0]
            # `_earlier_form` may call git, so it is asked only where it could say yes.
            may_follow = first.blob == last.blob or first.address == last.address
            if other.predecessor is life or (may_follow and self._earlier_form(other) is life):
                return other
        return None

    def _follow(self, commits: list[ExportedCommit]) -> None:
        head = self._repository.head()
        children = Counter(parent for commit in commits for parent in commit.parents)
        trees: dict[bytes, Tree] = {}

        def tree_of(parent: bytes) -> Tree:
            children[parent] -= 1  # Only a fork in the history costs a copy.
            return dict(trees[parent]) if children[parent] else trees.pop(parent)

        for order, commit in enumerate(commits):
            tree, *merged = [tree_of(parent) for parent in commit.parents] or [{}]
            self._apply(commit, order, tree, merged)
            trees[commit.mark] = tree
            if commit.id == head:
                self.current = {address: life for address, (life, _) in tree.items()}

    def _apply(self, commit: ExportedCommit, order: int, tree: Tree, merged: list[Tree]) -> None:
        after = {change.address: change.blob for change in commit.changes}
        before = {address: tree.pop(address) for address in after if address in tree}
        lives = self._renames.identify(before, after, merged)
        moves = set()
        for address, blob in after.items():
            version = Version(commit.id, address, blob, order)
            if not blob:
                if address in before:
                    before[address][0].departures.append(version)
                continue
            life = lives[address]
            if not life.versions:
                self.lives.append(life)
            if _folder(life.address) != _folder(address):
                moves.add((_folder(life.address), _folder(address)))
            life.address = address
            life.versions.append(version)
            self.by_change[version.id] = life
            tree[address] = life, blob
        for old, new in moves:
            self._follow_project(old, new, commit, tree)

    def _follow_project(self, old: str, new: str, commit: ExportedCommit, tree: Tree) -> None:
        """When a project is renamed or merged, its deleted pages go along."""
        if commit.author not in (*_PROJECT_MOVERS, OUTSIDE):
            return
        changed = {change.address for change in commit.changes}
        others = {_folder(address) for address in tree if address not in changed}
        # Someone who drags a project's only page into another project has not merged them.
        if old in others or (new in others and commit.author == OUTSIDE):
            return
        for life in self.lives:
            if _folder(life.address) == old and life.address not in tree:
                life.address = new + life.address.removeprefix(old)

    def _moved_in_two_steps(self, life: Life) -> Life | None:
        """Written anew under another name, before or after the old one was deleted."""
        first = life.versions[0]
        for gone in reversed(self._gone_by_last_blob.get(first.blob, ())):
            last = gone.versions[-1]
            is_near = _folder(gone.address) in map(_folder, [life.address, *life.names])
            if last.order >= first.order or not (is_near or _same_name(last, first)):
                continue
            copies = [each for each in self._by_first_blob[first.blob] if each.order > last.order]
            went_at = max(each.order for each in (last, *gone.departures))
            # A template has many copies, and is an earlier form of none.
            if copies[0] == first and all(other.order > went_at for other in copies[1:]):
                return gone if self._carries_on(life, gone) else None
        return None

    def _recreated(self, life: Life) -> Life | None:
        """Deleted, then restored or written again with all that it had said."""
        first = life.versions[0]
        earlier = self.holder(first.address, first.order - 1)
        if not earlier or earlier.versions[-1].address != first.address:
            return None
        return earlier if self._carries_on(life, earlier) else None

    def _carries_on(self, life: Life, earlier: Life) -> bool:
        new, old = life.versions[0].blob, earlier.versions[-1].blob
        self._texts.load([new, old])
        return self._texts[new].extends(self._texts[old])

    @cached_property
    def _gone_by_last_blob(self) -> dict[str, list[Life]]:
        found = defaultdict(list)
        for life in self.lives:
            if not self.is_current(life):
                found[life.versions[-1].blob].append(life)
        return found

    @cached_property
    def _by_first_blob(self) -> dict[str, list[Version]]:
        found = defaultdict(list)
        for life in self.lives:
            found[life.versions[0].blob].append(life.versions[0])
        return found

    @cached_property
    def _by_address(self) -> dict[str, list[Version]]:
        found = defaultdict(list)
        versions = (version for life in self.lives for version in life.versions)
        for version in sorted(versions, key=lambda version: version.order):
            found[version.address].append(version)
        return found


def _folder(address: str) -> str:
    return "/".join(address.split("/")[:2])


def _same_name(one: Version, other: Version) -> bool:
    return posixpath.basename(one.address) == posixpath.basename(other.address)
