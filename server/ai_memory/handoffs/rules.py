"""Every rule about handoffs. Pure: no clock, disk or process is looked at here."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.projects.project import Place
from ai_memory.sessions.events import EVERYONE, Change, HandoffChanged, Site
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Unfinished

MINUTE = 60
DAY = 24 * 60 * MINUTE
DELIVERY_LIMIT = 1 * MINUTE
SILENCE_LIMIT = 30 * MINUTE
CLAIMABLE_AT_START_FOR = 7 * DAY
KEPT_OPEN_FOR = 30 * DAY

_CLOSING = (Change.TAKE_UP, Change.TAKE_BACK, Change.DISMISS, Change.EXPIRE)
_SETTLES = {Change.COMMIT: Unfinished.UNCOMMITTED, Change.FIX: Unfinished.FAILING}


def after(handoff: Handoff, event: HandoffChanged) -> Handoff | None:
    """The handoff once changed, or None if its state does not allow the change."""
    changed = replace(handoff, changed_at=event.at)
    if handoff.state is State.CLOSED:
        is_undone = (handoff.closed_by, event.change) == (Change.EXPIRE, Change.REOPEN)
        return replace(changed, state=State.OPEN, closed_by=None) if is_undone else None
    is_claimed = handoff.state is State.CLAIMED
    match event.change:
        case Change.CLAIM if event.owner and (not is_claimed or _passes_on(handoff, event)):
            return replace(changed, state=State.CLAIMED, owner=event.owner, delivered=False)
        case Change.DELIVER if (
            is_claimed and event.owner == handoff.owner and not handoff.delivered
        ):
            if handoff.unfinished:
                return replace(changed, delivered=True)
            return replace(changed, delivered=True, state=State.CLOSED, closed_by=event.change)
        case Change.RELEASE if is_claimed:
            return replace(changed, state=State.OPEN, owner=None, delivered=False)
        case Change.ABANDON if is_claimed:
            return replace(changed, state=State.ABANDONED)
        case Change.SHARE:
            return replace(handoff, audience=event.audience)
        case change if _SETTLES.get(change) in handoff.unfinished:
            left = tuple(why for why in handoff.unfinished if why != _SETTLES[change])
            return replace(handoff, unfinished=left)
        case Change.TAKE_UP if is_claimed and event.owner != handoff.owner:
            return None
        case change if change in _CLOSING:
            return replace(changed, state=State.CLOSED, closed_by=change, owner=event.owner)
    return None


def _passes_on(handoff: Handoff, claim: HandoffChanged) -> bool:
    """A person's claim passes to the session that they start."""
    person, heir = handoff.owner, claim.owner
    return bool(
        person and heir and not person.session and heir.session and heir.user == person.user
    )


def overdue(handoff: Handoff, owner: Session | None, now: float) -> Change | None:
    """What time, or the end of its owner, does to a handoff."""
    is_old = now - handoff.opened_at >= KEPT_OPEN_FOR
    if handoff.is_claimable:
        return Change.EXPIRE if is_old else None
    if handoff.state is State.CLOSED:
        return Change.REOPEN if handoff.closed_by is Change.EXPIRE and not is_old else None
    # A time in the future was noted by a wrong clock, and must not hold a claim for ever.
    silence = abs(now - max(handoff.changed_at, owner.last_at if owner else 0))
    if handoff.owner_session:
        if not owner or not owner.is_live or owner.is_stalled:
            return Change.ABANDON
        if not handoff.delivered and abs(now - handoff.changed_at) >= DELIVERY_LIMIT:
            return Change.ABANDON
    return Change.ABANDON if silence >= SILENCE_LIMIT else None


def is_beside(session: Session | Place, other: Session | Handoff) -> bool:
    """In one worktree. Paths on two machines cannot be compared, so there, in one project."""
    if isinstance(other, Handoff) and other.sites:
        return Site(project=session.project, worktree=session.worktree) in other.sites
    is_near = other.worktree == session.worktree or other.machine != session.machine
    return is_near and other.project == session.project


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """A session that starts."""

    session: str
    user: str = ""
    source: str = "startup"
    branch: str = ""
    workstream: str = ""
    offer_only: bool = False


@dataclass(frozen=True)
class Welcome:
    """What it gets."""

    claim: Handoff | None = None
    view: Session | None = None  # A session that looks alive, whose state is shown.
    mentions: tuple[Handoff, ...] = ()
    others_at_work: tuple[Session, ...] = ()
    points_back: bool = False


def welcome(
    arrival: Arrival, handoffs: Collection[Handoff], at_work: Sequence[Session], now: float
) -> Welcome:
    """`handoffs` are the worktree's, in any state; `at_work`, its live, unfinished sessions."""
    if arrival.source == "compact":
        return Welcome()
    handoffs = [h for h in handoffs if h.is_for(arrival.user)]
    claimed = [h for h in handoffs if h.state is State.CLAIMED]
    claimed = [h for h in claimed if h.owner and h.owner.user == arrival.user]
    # A start hook that lost its answer asks again.
    mine = [h for h in claimed if h.owner_session == arrival.session]
    if any(h.delivered for h in mine) and arrival.source != "resume":
        return Welcome()
    meant_for_it = [h for h in mine if not h.delivered] or [
        h for h in claimed if not h.owner_session
    ]
    claim = max(meant_for_it, key=lambda h: h.changed_at, default=None)
    if not claim and arrival.source in ("resume", "clear"):
        return Welcome(points_back=arrival.source == "clear")

    waiting = [h for h in handoffs if h.is_claimable and h.session != arrival.session]
    # What someone addressed to a teammate waits for that teammate.
    waiting = [h for h in waiting if h.audience in ("", EVERYONE, arrival.user)]
    waiting.sort(key=lambda h: _rank(h, arrival), reverse=True)
    if not claim and not arrival.offer_only:
        own = (
            h for h in waiting if not arrival.workstream or h.workstream in ("", arrival.workstream)
        )
        claim = next((h for h in own if _is_current(h, handoffs, now)), None)
    live = sorted(at_work, key=lambda session: session.last_at, reverse=True)
    # A finished handoff is a few lines, and must not hide work that is stuck at a usage limit.
    has_room = not arrival.offer_only and not (claim and claim.unfinished)
    view = live.pop(0) if live and has_room else None
    return Welcome(claim, view, tuple(h for h in waiting if h is not claim), tuple(live))


def _rank(handoff: Handoff, arrival: Arrival) -> tuple[float, ...]:
    return (
        bool(handoff.unfinished),
        arrival.user in (handoff.user, handoff.audience) and bool(arrival.user),
        # A question that was only cut short must not bury work that left something behind.
        any(reason != Unfinished.CUT_SHORT for reason in handoff.unfinished),
        handoff.branch == arrival.branch,
        not handoff.headless,
        handoff.opened_at,
    )


def _is_current(handoff: Handoff, handoffs: Collection[Handoff], now: float) -> bool:
    # Delivering a finished handoff overtakes only other finished ones.
    overtaking = (Change.TAKE_UP,) if handoff.unfinished else (Change.TAKE_UP, Change.DELIVER)
    # One that a wrong clock dated in the future would overtake all others until that day.
    latest = math.inf if handoff.opened_at > now else now
    overtaken = any(
        h.closed_by in overtaking and handoff.opened_at < h.opened_at <= latest
        for h in handoffs
        if h.user == handoff.user
    )
    return not overtaken and now - handoff.opened_at <= CLAIMABLE_AT_START_FOR
