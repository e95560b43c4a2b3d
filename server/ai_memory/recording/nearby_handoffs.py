"""Picks from the index the few handoffs that can matter in a checkout, however many wait there."""

import math
import os
from dataclasses import dataclass
from itertools import product

from ai_memory.handoffs.handoff import Handoff
from ai_memory.handoffs.rules import CLAIMABLE_AT_START_FOR, is_beside
from ai_memory.handoffs.selection import is_addressed_to
from ai_memory.projects.project import Place
from ai_memory.recording.store.handoff_queries import HandoffQueries, Sort
from ai_memory.sessions.events import Change
from ai_memory.sessions.session import Session

# More than a greeting claims and mentions together.
_NEWEST_OF_A_SORT = 8


@dataclass(frozen=True)
class Nearby:
    here: list[Handoff]  # Oldest first: waiting, claimed, and closed ones that overtake those.
    orphans: list[Handoff]  # Of the project's checkouts that have been removed.
    left_out: int  # How many more wait here, each behind a newer one of its sort.


def nearby_handoffs(
    index: HandoffQueries, place: Place | Session, user: str, branch: str | None, now: float
) -> Nearby:
    """With no `branch`, the choice holds for any."""
    claimed = [handoff for handoff in index.claimed() if place.project in handoff.projects]
    here = [handoff for handoff in claimed if is_beside(place, handoff)]
    orphans = [each for each in claimed if _is_orphan(place, each.worktree, each.machine)]
    left_out = 0
    for sort in index.waiting_sorts(place.project):
        if not is_addressed_to(user, sort.user, sort.audience):
            continue
        if sort.worktree == place.worktree or sort.machine != place.machine:
            newest = _newest(index, place, sort, branch, now)
            here += [handoff for handoff in newest if is_beside(place, handoff)]
            left_out += sort.number - len(newest)
        elif _is_orphan(place, sort.worktree, sort.machine):
            newest = index.newest_of(place.project, sort, _NEWEST_OF_A_SORT, branch, math.inf)
            orphans += [handoff for handoff in newest if handoff.worktree == sort.worktree]
    here += _overtaking(index, place, {handoff.user for handoff in here}, now)
    once_each = {handoff.id: handoff for handoff in here}.values()
    orphans = [handoff for handoff in orphans if not is_beside(place, handoff)]
    return Nearby(sorted(once_each, key=lambda handoff: handoff.opened_at), orphans, left_out)


def _newest(
    index: HandoffQueries, place: Place | Session, sort: Sort, branch: str | None, now: float
) -> list[Handoff]:
    found: dict[str, Handoff] = {}
    # Those that a wrong clock dated in the future must not hide today's.
    for on_branch, until in product({None, branch}, (math.inf, now)):
        if len(found) < sort.number:
            newest = index.newest_of(place.project, sort, _NEWEST_OF_A_SORT, on_branch, until)
            found |= {handoff.id: handoff for handoff in newest}
    return list(found.values())


def _overtaking(
    index: HandoffQueries, place: Place | Session, users: set[str], now: float
) -> list[Handoff]:
    # A wrong clock may have dated some in the future, and those overtake only their like.
    spans = ((now - CLAIMABLE_AT_START_FOR, now), (now, math.inf))
    return [
        handoff
        for user in users
        for change in (Change.TAKE_UP, Change.DELIVER)
        for span in spans
        for handoff in index.last_closed(place, user, change, span)
    ]


def _is_orphan(place: Place | Session, worktree: str, machine: str) -> bool:
    return not machine and not place.machine and not os.path.isdir(worktree)
