"""What a starting session is told. A claim is on disk before its text leaves here."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass

from ai_memory.common.text import count, one_line, size
from ai_memory.handoffs import rules
from ai_memory.handoffs.handoff import Handoff
from ai_memory.handoffs.rules import Arrival, Welcome, is_beside
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.recording.handoff_changes import HandoffChanges, owner_for
from ai_memory.recording.narrator import MAX_BYTES, Narrator
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions import events, wording
from ai_memory.sessions.events import Change, GitState, Site
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Unfinished
from ai_memory.storage.data_folder import DataFolder
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.injected import delimit
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.spool import new_id
from ai_memory_hooks.errors import UserError

log = logging.getLogger(__name__)

_MAX_MENTIONS = 5
# What a handoff may take before the briefings have had their turn.
_CORE_BYTES = 6_500

# By a session's key, the checkout that holds its work as it is now.
Readings = dict[str, GitState | None]

# Given a starting session and the UTF-8 bytes that are left, what else it should be told.
Briefer = Callable[[Session, int], str]


@dataclass(frozen=True)
class Greeting:
    text: str = ""
    claimed: str | None = None


class Greeter:
    def __init__(
        self,
        folder: DataFolder,
        store: SessionStore,
        changes: HandoffChanges,
        narrator: Narrator,
        clock: Callable[[], float],
    ) -> None:
        self._folder, self._store, self._changes = folder, store, changes
        self._narrator, self._clock = narrator, clock
        self.briefers: list[tuple[Briefer, bool]] = []

    def greet(self, session: Session, *, may_claim: bool, git_now: GitState | None) -> Greeting:
        """`git_now` comes with a session on another machine, whose checkout we cannot read."""
        marker = Policy(session.worktree, str(self._folder.root)).naming_marker
        welcome: Welcome = Welcome()
        readings: Readings = {}
        if not marker or marker.switch("handoff", "deliver_on_session_start", default=True):
            offer_only = not may_claim or self.offers(session)
            welcome, readings = self._welcome(session, git_now, offer_only=offer_only)
        claim, view = welcome.claim, welcome.view
        if claim and self._changes.allows(claim, Change.CLAIM, owner_for(session)):
            self._changes.change(claim, Change.CLAIM, owner_for(session))
        if view:
            shown = events.Shown(
                id=new_id(), at=self._clock(), session=view.key, last_work_at=view.last_work_at
            )
            self._store.append(session.key, shown)
        mentions = self._mentions(session, welcome)
        room = MAX_BYTES - size(delimit("")) - size(mentions) - 6
        # The least of a long session's words give way to the project's rules.
        core = self._accounts(session, welcome, readings, min(room, _CORE_BYTES))
        briefings = ""
        for briefer, personal in self.briefers:
            if not (personal and session.machine):
                said = _joined(core, mentions, briefings)
                briefings = _joined(briefings, _briefing(briefer, session, said))
        accounts = self._accounts(session, welcome, readings, room - size(briefings))
        self._store.journal.flush()
        text = _joined(accounts, mentions, briefings)
        return Greeting(text and delimit(text), claim.id if claim else None)

    def _accounts(self, session: Session, welcome: Welcome, readings: Readings, room: int) -> str:
        claimed = viewed = ""
        if claim := welcome.claim:
            # Beside a live session's work it is a finished one, which needs less.
            own_room = room // 3 if welcome.view else room
            is_elsewhere = claim.machine != session.machine
            git_now = readings.get(claim.session)
            claimed = self._narrator.handoff(claim, git_now, own_room, elsewhere=is_elsewhere)
        if view := welcome.view:
            viewed = self._narrator.live_session(view, readings.get(view.key), room - size(claimed))
        return _joined(viewed, claimed)

    def add_personal(self, session: Session, greeting: Greeting) -> Greeting:
        own = ""
        for briefer in (each for each, personal in self.briefers if personal):
            own += _briefing(briefer, session, f"{greeting.text}\n{own}")
        return Greeting(
            "\n".join(filter(None, [greeting.text, own and delimit(own)])), greeting.claimed
        )

    def offers(self, session: Session) -> bool:
        try:
            settings = HandoffSettings.load(self._folder)
        except UserError:  # `status` reports it; a typo there must not cost a handoff.
            return False
        return settings.only_offers(session.project)

    def _welcome(
        self, session: Session, git_now: GitState | None, *, offer_only: bool
    ) -> tuple[Welcome, Readings]:
        store = self._store
        here = [h for h in store.unclosed.values() if is_beside(session, h)]
        orphans = [h for h in store.unclosed.values() if _has_lost_its_checkout(h, session)]
        others = [other for other in store.live.values() if self._works_beside(session, other)]
        for other in others:
            self._changes.bring_up_to_date(other)
        waiting = [handoff for handoff in here if handoff.is_claimable][-_MAX_MENTIONS:]
        authors = [*(store.sessions[handoff.session] for handoff in waiting), *others]
        if not git_now and (here or orphans or others):
            edited = {path for author in authors for path in store.work(author.key).files}
            git_now = self._changes.checkouts.read_own(session, edited)
        readings = {author.key: self._reading_for(session, author, git_now) for author in authors}
        for handoff in waiting:
            self._notice_commit(handoff, readings[handoff.session])
        arrival = Arrival(
            session=session.key,
            user=session.user,
            workstream=session.workstream,
            source=session.source,
            branch=git_now.branch if git_now else "",
            offer_only=offer_only,
        )
        handoffs = [h for h in store.handoffs.values() if is_beside(session, h)]
        # A removed worktree's work goes to wherever its branch is checked out now.
        handoffs += [h for h in orphans if h.branch and h.branch == arrival.branch]
        at_work = [o for o in others if store.work(o.key).unfinished(readings[o.key])]
        welcome = rules.welcome(arrival, handoffs, at_work, self._clock())
        if (claim := welcome.claim) and claim.session not in readings and claim in here:
            author = store.sessions[claim.session]
            readings[author.key] = self._reading_for(session, author, git_now)
        return welcome, readings

    def _works_beside(self, session: Session, other: Session) -> bool:
        if other is session or other.user != session.user or other.server or not other.owes_handoff:
            return False
        if other.machine or session.machine:
            return is_beside(session, other)
        here = Site(project=session.project, worktree=session.worktree)
        sites = self._changes.checkouts.sites(other)
        return here in sites if sites else is_beside(session, other)

    def _reading_for(
        self, reader: Session, author: Session, git_now: GitState | None
    ) -> GitState | None:
        """`git_now` is of the reader's checkout, which says nothing of work in another."""
        if self._store.work(author.key).changes.main_checkout:
            return self._changes.checkouts.read_main(author)
        return git_now if author.worktree == reader.worktree else None

    def _notice_commit(self, handoff: Handoff, git_now: GitState | None) -> None:
        """Edits that the user has committed since leave nothing to hand off."""
        work = self._store.work_of(handoff)
        if git_now and work.git and Unfinished.UNCOMMITTED in handoff.unfinished:
            has_new_commit = git_now.branch == work.git.branch and git_now.head != work.git.head
            if has_new_commit and not work.changes.uncommitted(git_now):
                self._changes.change(handoff, Change.COMMIT)

    def _held_idly(self, session: Session) -> list[Handoff]:
        """Claimed by a session that answered a question, and whose terminal is still open."""
        held = (
            h for h in self._store.unclosed.values() if is_beside(session, h) and not h.is_claimable
        )
        return [
            h
            for h in held
            if h.is_for(session.user)
            and h.owner_session not in (None, session.key)
            and session.source not in ("resume", "compact")
            and self._store.work(h.owner_session or "").has_answered
        ]

    def _gone_elsewhere(self, session: Session, welcome: Welcome) -> list[Handoff]:
        if session.source in ("resume", "compact"):
            return []
        told = {handoff.id for handoff in (welcome.claim, *welcome.mentions) if handoff}
        began_here = (h for h in self._store.unclosed.values() if h.started_in == session.worktree)
        waiting = (h for h in began_here if h.is_claimable and h.unfinished and h.id not in told)
        return [h for h in waiting if h.project == session.project and h.is_for(session.user)]

    def _mentions(self, session: Session, welcome: Welcome) -> str:
        if welcome.points_back:
            earlier = [
                s for s in self._store.sessions.values() if is_beside(session, s) and s.last_work_at
            ]
            earlier = [s for s in earlier if s is not session and s.user == session.user]
            last = max(
                earlier, key=lambda s: (s.agent == session.agent, s.last_work_at), default=None
            )
            return f"The work before /clear is in {self._narrator.page_file(last)}" if last else ""
        lines = [
            f"- Handoff {h.id} from {agent_name(h.from_agent)}, {wording.local_time(h.opened_at)}, "
            f"{'unfinished' if h.unfinished else 'finished'}: {one_line(h.title, 120)}"
            for h in welcome.mentions[:_MAX_MENTIONS]
        ]
        if more := len(welcome.mentions[_MAX_MENTIONS:]):
            lines.append(f"- {count(more, 'more handoff')}: `ai-memory handoffs`")
        if lines:
            heading = (
                "Waiting here, and not claimed for this session. If the user wants one, call "
                "memory_handoff_accept or read it with `ai-memory handoffs show ID`:"
            )
            lines.insert(0, heading)
        lines += [
            f"Handoff {h.id} is held by a {agent_name(h.owner.name)} session that has not taken it "
            f"up. `ai-memory handoffs show {h.id}` prints it: {one_line(h.title, 120)}"
            for h in self._held_idly(session)[:2]
            if h.owner
        ]
        lines += [
            f"Handoff {h.id} began here, and its work is in {h.worktree}. If the user wants it, "
            f"`ai-memory handoffs show {h.id}` prints it: {one_line(h.title, 120)}"
            for h in self._gone_elsewhere(session, welcome)[-2:]
        ]
        lines += [
            f"A {agent_name(other.agent)} session is at work here: {one_line(other.title, 120)}"
            for other in welcome.others_at_work[:2]
        ]
        return "\n".join(lines)


def _has_lost_its_checkout(handoff: Handoff, reader: Session) -> bool:
    is_related = reader.project in handoff.projects and not (handoff.machine or reader.machine)
    return is_related and not os.path.isdir(handoff.worktree)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _briefing(briefer: Briefer, session: Session, said: str) -> str:
    room = MAX_BYTES - size(delimit(said)) - 2
    try:
        text = briefer(session, room)
    except Exception:
        log.exception("A briefing failed")  # The handoff is claimed, and must still go out.
        return ""
    return text if size(text) <= room else ""
