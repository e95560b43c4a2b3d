"""Carries out the rules: opens handoffs, and journals each change of state."""

import math
import secrets
from collections.abc import Callable

from ai_memory.handoffs import rules, taking_up
from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.recording.between_hooks import BetweenHooks
from ai_memory.recording.checkouts import Checkouts
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions import events
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Change, Event, Outcome, Owner
from ai_memory.sessions.session import Session, is_work
from ai_memory.sessions.work import Unfinished
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.spool import Spool, new_id
from ai_memory_hooks.errors import ConflictError


def owner_for(session: Session) -> Owner:
    return Owner(name=session.agent, session=session.key, user=session.user)


class HandoffChanges:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        between_hooks: BetweenHooks,
        checkouts: Checkouts,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._clock = store, clock
        self._between_hooks, self.checkouts = between_hooks, checkouts
        self._spool = Spool(str(folder.root))
        self._checked_at = math.inf

    def bring_up_to_date(self, session: Session, *, with_words: bool = True) -> None:
        """Journal what no hook has reported yet: the last words, commits, and the files' state."""
        # What a transcript gains after its session has ended is of a run that no hook recorded.
        with_words = with_words and session.is_live
        for event in self._between_hooks.events_since_last_hook(session, with_words=with_words):
            self._store.append(session.key, event)
        self.checkouts.note_all(session)

    def open(self, session: Session, *, by_request: bool = False) -> Handoff:
        self.bring_up_to_date(session)
        work = self._store.work(session.key)
        while (handoff_id := secrets.token_hex(4)) in self._store.handoffs:
            continue
        opened = events.HandoffOpened(
            id=new_id(),
            at=self._clock(),
            handoff=handoff_id,
            title=work.title,
            unfinished=work.unfinished(),
            branch=work.branch,
            by_request=by_request,
            sites=self.checkouts.sites(session),
        )
        self._store.append(session.key, opened)
        return self._store.handoffs[handoff_id]

    def allows(self, handoff: Handoff, change: Change, owner: Owner | None = None) -> bool:
        return rules.after(handoff, self._event(handoff, change, owner)) is not None

    def change(self, handoff: Handoff, change: Change, owner: Owner | None = None) -> Handoff:
        handoff = self._store.handoffs[handoff.id]
        if not self.allows(handoff, change, owner):
            raise _refusal(handoff)
        self._store.append(handoff.session, self._event(handoff, change, owner))
        return self._store.handoffs[handoff.id]

    def share(self, handoff: Handoff, audience: str) -> Handoff:
        if not self.allows(handoff, Change.SHARE):
            raise _refusal(handoff)
        event = self._event(handoff, Change.SHARE, None).model_copy(update={"audience": audience})
        self._store.append(handoff.session, event)
        return self._store.handoffs[handoff.id]

    def take_up(self, handoff: Handoff, taker: Session) -> Handoff:
        """The taker inherits before the handoff closes, so a crash in between loses nothing."""
        if not self.allows(handoff, Change.TAKE_UP, owner_for(taker)):
            raise _refusal(handoff)
        work = self._store.work_of(handoff)
        inherited = taking_up.inheritance(work, handoff, taker.worktree, self._clock())
        self._store.append(taker.key, inherited)
        self._store.journal.flush()
        if self._store.sessions[handoff.session].is_live:
            self._spool.leave_notice(
                handoff.session,
                f"ai-memory: while this session was silent, a {agent_name(taker.agent)} session "
                "took over its work. Files may have changed; check with the user before going on.",
            )
        return self.change(handoff, Change.TAKE_UP, owner_for(taker))

    def take_back(self, session: Session) -> None:
        for handoff in self._store.unclosed_of(session.key):
            if handoff.state is State.CLAIMED and handoff.owner_session:
                self._spool.leave_notice(
                    handoff.owner_session,
                    f"ai-memory: the {agent_name(session.agent)} session behind handoff "
                    f"{handoff.id} has gone on with that work itself.",
                )
            self.change(handoff, Change.TAKE_BACK)

    def silent_session_shown_to(self, viewer: Session) -> Session | None:
        shown = viewer.shown and self._store.sessions.get(viewer.shown.session)
        if viewer.shown and shown and shown.last_work_at == viewer.shown.last_work_at:
            return shown
        return None

    def handoff_of(self, session: Session) -> Handoff | None:
        """The handoff for a session's latest work, opened now if it has left none yet."""
        if session.owes_handoff:
            return self.open(session)
        return next(iter(self._store.unclosed_of(session.key)), None)

    def react(self, session: Session, event: Event) -> None:
        """Called before an event is journalled, so that a rerun lands on the inherited failure."""
        if session.shown or self._store.concerns(session.key):
            self._follow_claims(session, event)
        if isinstance(event, events.Command) and event.outcome is Outcome.PASSED:
            self._note_pass(session, event)

    def _follow_claims(self, session: Session, event: Event) -> None:
        if isinstance(event, events.Confirmed):
            held = self._store.unclosed.get(event.handoff)
            if held and self.allows(held, Change.DELIVER, owner_for(session)):
                self.change(held, Change.DELIVER, owner_for(session))
        is_resume = isinstance(event, events.Started) and event.source != "compact"
        is_sign_of_life = isinstance(event, events.Observation) and not event.read_later
        is_back = session.is_presumed_dead and is_sign_of_life
        if is_resume or is_back or is_work(event):
            self.take_back(session)
        if isinstance(event, events.Edit | events.Command):
            self._take_up_on_evidence(session, event)

    def _take_up_on_evidence(self, session: Session, event: events.Edit | events.Command) -> None:
        own = self._store.work(session.key)
        for handoff in self._store.held_by(session.key):
            work = self._store.work_of(handoff)
            if handoff.is_for(session.user) and taking_up.takes_up(work, own, event):
                self.take_up(handoff, session)
        # Less than an edit to its files would not take a live session's work.
        shown = self.silent_session_shown_to(session)
        if shown and taking_up.edits_its_files(self._store.work(shown.key), own, event.paths):
            left = self.handoff_of(shown)
            if left and left.is_claimable:
                self.take_up(left, session)

    def _note_pass(self, session: Session, command: events.Command) -> None:
        """What passes in a checkout no longer fails there, whichever session ran it."""
        branch = self._store.work(session.key).branch
        runs = invocations(command.command, command.folder)
        for handoff in list(self._store.unclosed.values()):
            is_here = (handoff.worktree, handoff.branch) == (session.worktree, branch)
            if not is_here or handoff.sites or Unfinished.FAILING not in handoff.unfinished:
                continue
            work = self._store.work_of(handoff)
            covered = [f for f in work.failures.open if any(run.includes(f.run) for run in runs)]
            if covered:
                fixed = tuple(failure.command.id for failure in covered)
                rechecked = events.Rechecked(id=new_id(), at=command.at, failures=fixed)
                self._store.append(handoff.session, rechecked)
            if covered and Unfinished.FAILING not in work.unfinished():
                self.change(handoff, Change.FIX)

    def apply_overdue(self) -> None:
        now, store = self._clock(), self._store
        # Only a clock that has gone back can matter to a closed handoff.
        concerned = store.handoffs if now < self._checked_at else store.unclosed
        self._checked_at = now
        for handoff in list(concerned.values()):
            change = rules.overdue(handoff, store.sessions.get(handoff.owner_session or ""), now)
            if change and not (change is Change.REOPEN and self._is_outdated(handoff)):
                self.change(handoff, change)

    def _is_outdated(self, handoff: Handoff) -> bool:
        """Whether its session has gone on since."""
        is_latest = self._store.left_by(handoff.session)[-1].id == handoff.id
        return not is_latest or self._store.sessions[handoff.session].owes_handoff

    def _event(
        self, handoff: Handoff, change: Change, owner: Owner | None
    ) -> events.HandoffChanged:
        return events.HandoffChanged(
            id=new_id(), at=self._clock(), handoff=handoff.id, change=change, owner=owner
        )


def _refusal(handoff: Handoff) -> ConflictError:
    if handoff.state is State.CLAIMED and handoff.owner:
        name = agent_name(handoff.owner.name)
        whose = f"{handoff.owner.user}'s" if handoff.owner.user else "a"
        holder = f"{whose} {name} session" if handoff.owner_session else name
        return ConflictError(
            f"Handoff {handoff.id} is already claimed by {holder}.",
            remedy=f"Free it with `ai-memory handoffs release {handoff.id}`.",
        )
    state = "not claimed" if handoff.is_claimable else "closed"
    return ConflictError(
        f"Handoff {handoff.id} is {state}.",
        remedy=f"Read it with `ai-memory handoffs show {handoff.id}`.",
    )
