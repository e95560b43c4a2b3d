"""Carries out the rules: opens handoffs, and journals each change of state."""

import math
import secrets
from collections.abc import Callable

from ai_memory.data_folder import DataFolder
from ai_memory.handoffs import rules
from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.memory.ledger import Ledger
from ai_memory.sessions import events
from ai_memory.sessions.events import Change, Event, GitState, Owner
from ai_memory.sessions.git_state import read_git_state
from ai_memory.sessions.prompts import is_filler
from ai_memory.sessions.session import Session, is_work
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.spool import Spool, new_id
from ai_memory_hooks.errors import ConflictError, UserError


def owner_for(session: Session) -> Owner:
    return Owner(name=session.agent, session=session.key, user=session.user)


class Desk:
    def __init__(self, folder: DataFolder, ledger: Ledger, clock: Callable[[], float]) -> None:
        self._folder, self._ledger, self._clock = folder, ledger, clock
        self._spool = Spool(str(folder.root))
        self._checked_at = math.inf

    def read_git(self, where: Session | Handoff, edited: dict[str, None]) -> GitState | None:
        if where.machine:
            return None
        try:
            policy = Policy(where.worktree, str(self._folder.root))
            return read_git_state(policy, edited, self._clock())
        except UserError:  # Choices that cannot be read allow nothing.
            return None

    def note_git(self, session: Session) -> None:
        if state := self.read_git(session, self._ledger.work(session.key).files):
            self._ledger.append(session.key, state)

    def open(self, session: Session, *, by_request: bool = False) -> Handoff:
        self.note_git(session)
        work = self._ledger.work(session.key)
        while (handoff_id := secrets.token_hex(4)) in self._ledger.handoffs:
            continue
        opened = events.HandoffOpened(
            id=new_id(),
            at=self._clock(),
            handoff=handoff_id,
            title=work.title,
            unfinished=work.unfinished(),
            branch=work.git.branch if work.git else "",
            by_request=by_request,
        )
        self._ledger.append(session.key, opened)
        return self._ledger.handoffs[handoff_id]

    def allows(self, handoff: Handoff, change: Change, owner: Owner | None = None) -> bool:
        return rules.after(handoff, self._event(handoff, change, owner)) is not None

    def change(self, handoff: Handoff, change: Change, owner: Owner | None = None) -> Handoff:
        handoff = self._ledger.handoffs[handoff.id]
        if not self.allows(handoff, change, owner):
            raise _refusal(handoff)
        self._ledger.append(handoff.session, self._event(handoff, change, owner))
        return self._ledger.handoffs[handoff.id]

    def share(self, handoff: Handoff, audience: str) -> Handoff:
        if not self.allows(handoff, Change.SHARE):
            raise _refusal(handoff)
        event = self._event(handoff, Change.SHARE, None).model_copy(update={"audience": audience})
        self._ledger.append(handoff.session, event)
        return self._ledger.handoffs[handoff.id]

    def take_up(self, handoff: Handoff, taker: Session) -> Handoff:
        """The taker inherits before the handoff closes, so a crash in between loses nothing."""
        if not self.allows(handoff, Change.TAKE_UP, owner_for(taker)):
            raise _refusal(handoff)
        work = self._ledger.work_of(handoff)
        steps = work.note.next_steps if work.note else ()
        prompts = [prompt for prompt in work.all_prompts if not is_filler(prompt)]
        inherited = events.Inherited(
            id=f"inherited-{handoff.id}",
            at=self._clock(),
            handoff=handoff.id,
            from_agent=handoff.from_agent,
            prompts=(*prompts[:1], *prompts[1:][-40:]) or (handoff.title,),
            failures=tuple(failure.command for failure in work.failures.open),
            plan=(*work.open_plan, *(events.PlanItem(text=step) for step in steps)),
            files=tuple(work.uncommitted_edits()),
        )
        self._ledger.append(taker.key, inherited)
        self._ledger.journal.flush()
        if self._ledger.sessions[handoff.session].is_live:
            self._spool.leave_notice(
                handoff.session,
                f"ai-memory: while this session was silent, a {agent_name(taker.agent)} session "
                "took over its work. Files may have changed; check with the user before going on.",
            )
        return self.change(handoff, Change.TAKE_UP, owner_for(taker))

    def take_back(self, session: Session) -> None:
        for handoff in self._ledger.unclosed_of(session.key):
            if handoff.state is State.CLAIMED and handoff.owner_session:
                self._spool.leave_notice(
                    handoff.owner_session,
                    f"ai-memory: the {agent_name(session.agent)} session behind handoff "
                    f"{handoff.id} has gone on with that work itself.",
                )
            self.change(handoff, Change.TAKE_BACK)

    def silent_session_shown_to(self, viewer: Session) -> Session | None:
        shown = viewer.shown and self._ledger.sessions.get(viewer.shown.session)
        if viewer.shown and shown and shown.last_work_at == viewer.shown.last_work_at:
            return shown
        return None

    def handoff_of(self, session: Session) -> Handoff | None:
        """The handoff for a session's latest work, opened now if it has left none yet."""
        if session.owes_handoff:
            return self.open(session)
        return next(iter(self._ledger.unclosed_of(session.key)), None)

    def react(self, session: Session, event: Event) -> None:
        """Called before an event is journalled, so that a rerun lands on the inherited failure."""
        if not (session.shown or self._ledger.concerns(session.key)):
            return
        if isinstance(event, events.Confirmed):
            held = self._ledger.unclosed.get(event.handoff)
            if held and self.allows(held, Change.DELIVER, owner_for(session)):
                self.change(held, Change.DELIVER, owner_for(session))
        is_resume = isinstance(event, events.Started) and event.source != "compact"
        is_back = session.is_presumed_dead and isinstance(event, events.Observation)
        if is_resume or is_back or is_work(event):
            self.take_back(session)
        if not isinstance(event, events.Edit | events.Command):
            return
        for handoff in self._ledger.held_by(session.key):
            if handoff.is_for(session.user) and rules.takes_up(
                self._ledger.work_of(handoff), event
            ):
                self.take_up(handoff, session)
        shown = self.silent_session_shown_to(session)
        if shown and rules.takes_over(self._ledger.work(shown.key), event):
            left = self.handoff_of(shown)
            if left and left.is_claimable:
                self.take_up(left, session)

    def apply_overdue(self) -> None:
        now, ledger = self._clock(), self._ledger
        # Only a clock that has gone back can matter to a closed handoff.
        concerned = ledger.handoffs if now < self._checked_at else ledger.unclosed
        self._checked_at = now
        for handoff in list(concerned.values()):
            change = rules.overdue(handoff, ledger.sessions.get(handoff.owner_session or ""), now)
            if change and not (change is Change.REOPEN and self._is_outdated(handoff)):
                self.change(handoff, change)

    def _is_outdated(self, handoff: Handoff) -> bool:
        """Whether its session has gone on since."""
        is_latest = self._ledger.left_by(handoff.session)[-1].id == handoff.id
        return not is_latest or self._ledger.sessions[handoff.session].owes_handoff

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
