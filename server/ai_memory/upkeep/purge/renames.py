"""Tells, within one commit, a renamed page from an edited one and from a new one."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from ai_memory.upkeep.purge.page_life import EMPTY_BLOB, Life, Tree
from ai_memory.upkeep.purge.resemblance import Texts

_RECORD_FOLDERS = ("sessions", "handoffs")
_MOST_COMPARISONS = 250_000


class Renames:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts

    def identify(self, before: Tree, after: dict[str, str], merged: list[Tree]) -> dict[str, Life]:
        """Which page each of a commit's new files is."""
        arrivals = {address: blob for address, blob in after.items() if blob}
        lives: dict[str, Life] = {}
        for side in merged:
            lives |= {address: side[address][0] for address in arrivals.keys() & side.keys()}
        vacated = self._vacated(before, after)
        waiting = [address for address in arrivals if address not in lives]
        for address, source in _exact_moves(vacated, {each: after[each] for each in waiting}):
            lives[address] = vacated.pop(source)[0]
        placed = set(lives.values())
        stayed = {address for address, (life, _) in before.items() if life not in placed}
        unsettled = {
            address: after[address]
            for address in waiting
            if address not in lives and (address in vacated or address not in stayed)
        }
        for address, source in self._edited_moves(vacated, unsettled):
            lives[address] = Life(address, predecessor=before[source][0])
            stayed.discard(source)
        for address in arrivals.keys() - lives.keys():
            lives[address] = before[address][0] if address in stayed else Life(address)
        return lives

    def _vacated(self, before: Tree, after: dict[str, str]) -> Tree:
        """The pages that may have moved: those removed, and those whose text was replaced."""
        if len(after) == 1:
            return {}
        old_blobs = {blob for _, blob in before.values()}
        # A session's page is rewritten at every turn, and is too large to compare each time.
        rewritten = [each for each in before if after[each] and not _is_record(each)]
        self._texts.load([blob for each in rewritten for blob in (before[each][1], after[each])])
        vacated = {}
        for address, (life, blob) in before.items():
            new = after[address]
            if not new or new in old_blobs:
                is_vacated = new != blob
            elif _is_record(address):
                is_vacated = False
            else:
                is_vacated = not self._texts[new].holds_all_of(self._texts[blob])
            if is_vacated:
                vacated[address] = life, blob
        return vacated

    def _edited_moves(self, vacated: Tree, arrivals: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Each new address with its old one, for pages both renamed and edited in one commit."""
        if not 0 < len(vacated) * len(arrivals) <= _MOST_COMPARISONS:
            return
        self._texts.load([*arrivals.values(), *(blob for _, blob in vacated.values())])
        free = {address: self._texts[blob] for address, blob in arrivals.items()}
        for source, (_, blob) in vacated.items():
            old = self._texts[blob]
            heirs = [each for each, new in free.items() if new.extends(old) or new.revises(old)]
            if len(heirs) == 1 and heirs != [source]:
                del free[heirs[0]]
                yield heirs[0], source


def _exact_moves(vacated: Tree, arrivals: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each new address with its old one. Among equal files, a namesake is the better match."""
    sources = defaultdict(list)
    for address, (_, blob) in vacated.items():
        sources[blob].append(address)
    waiting = dict(arrivals)
    for part in (_path_in_project, posixpath.basename, None):
        for address, blob in list(waiting.items()):
            for source in sources.get(blob, ()):
                # All empty files are equal, so a new one is not the page that was just emptied.
                was_emptied = blob == EMPTY_BLOB and len(vacated[source][0].versions) > 1
                is_match = part(source) == part(address) if part else not was_emptied
                if is_match:
                    sources[blob].remove(source)
                    del waiting[address]
                    yield address, source
                    break


def _path_in_project(address: str) -> str:
    return address.split("/", 2)[-1]


def _is_record(address: str) -> bool:
    return _path_in_project(address).partition("/")[0] in _RECORD_FOLDERS
