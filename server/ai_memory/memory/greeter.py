"""What a starting session is told. A claim is on disk before its text leaves here."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from ai_memory.data_folder import DataFolder
from ai_memory.handoffs import rules
from ai_memory.handoffs.handoff import Handoff
from ai_memory.handoffs.rules import Arrival, Welcome, is_beside
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.memory.desk import Desk, owner_for
from ai_memory.memory.ledger import Ledger
from ai_memory.memory.narrator import MAX_BYTES, Narrator
from ai_memory.sessions import events, wording
from ai_memory.sessions.events import Change, GitState
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Unfinished
from ai_memory.text import count, one_line, size
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.injected import delimit
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.spool import new_id
from ai_memory_hooks.errors import UserError

log = logging.getLogger(__name__)

_MAX_MENTIONS = 5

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
        ledger: Ledger,
        desk: Desk,
        narrator: Narrator,
        clock: Callable[[], float],
    ) -> None:
        self._folder, self._ledger, self._desk = folder, ledger, desk
        self._narrator, self._clock = narrator, clock
        self.briefers: list[tuple[Briefer, bool]] = []

    def greet(self, session: Session, *, may_claim: bool, git_now: GitState | None) -> Greeting:
        """`git_now` comes with a session on another machine, whose checkout we cannot read."""
        marker = Policy(session.worktree, str(self._folder.root)).naming_marker
        welcome = Welcome()
        if not marker or marker.switch("handoff", "deliver_on_session_start", default=True):
            offer_only = not may_claim or self.offers(session)
            welcome, git_now = self._welcome(session, git_now, offer_only=offer_only)
        lines = self._mentions(session, welcome)
        room = MAX_BYTES - size(delimit("")) - size(lines) - 4
        parts = []
        if claim := welcome.claim:
            if self._desk.allows(claim, Change.CLAIM, owner_for(session)):
                self._desk.change(claim, Change.CLAIM, owner_for(session))
            parts.append(
                self._narrator.handoff(
                    claim,
                    _if_here(session, claim, git_now),
                    room,
                    elsewhere=claim.machine != session.machine,
                )
            )
            room -= size(parts[0])
        if view := welcome.view:
            shown = events.Shown(
                id=new_id(), at=self._clock(), session=view.key, last_work_at=view.last_work_at
            )
            self._ledger.append(session.key, shown)
            parts.insert(
                0, self._narrator.live_session(view, _if_here(session, view, git_now), room)
            )
        self._ledger.journal.flush()
        text = "\n\n".join(filter(None, [*parts, lines]))
        for briefer in (
            each for each, personal in self.briefers if not (personal and session.machine)
        ):
            text = "\n\n".join(filter(None, [text, _briefing(briefer, session, text)]))
        return Greeting(text and delimit(text), claim.id if claim else None)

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
    ) -> tuple[Welcome, GitState | None]:
        ledger = self._ledger
        waiting = [h for h in ledger.unclosed.values() if is_beside(session, h) and h.is_claimable]
        others = [s for s in ledger.live.values() if is_beside(session, s) and s is not session]
        others = [s for s in others if s.owes_handoff and s.user == session.user and not s.server]
        has_news = waiting or others or any(is_beside(session, h) for h in ledger.unclosed.values())
        keys = [*(h.session for h in waiting[-_MAX_MENTIONS:]), *(other.key for other in others)]
        edited = {path: None for key in keys for path in ledger.work(key).files}
        git_now = git_now or (self._desk.read_git(session, edited) if has_news else None)
        for handoff in waiting[-_MAX_MENTIONS:]:
            self._notice_commit(handoff, _if_here(session, handoff, git_now))
        arrival = Arrival(
            session=session.key,
            user=session.user,
            workstream=session.workstream,
            source=session.source,
            branch=git_now.branch if git_now else "",
            offer_only=offer_only,
        )
        handoffs = [h for h in ledger.handoffs.values() if is_beside(session, h)]
        at_work = [
            other
            for other in others
            if ledger.work(other.key).unfinished(_if_here(session, other, git_now))
        ]
        return rules.welcome(arrival, handoffs, at_work, self._clock()), git_now

    def _notice_commit(self, handoff: Handoff, git_now: GitState | None) -> None:
        """Edits that the user has committed since leave nothing to hand off."""
        work = self._ledger.work_of(handoff)
        if git_now and work.git and Unfinished.UNCOMMITTED in handoff.unfinished:
            has_new_commit = git_now.branch == work.git.branch and git_now.head != work.git.head
            if has_new_commit and not work.uncommitted_edits(git_now):
                self._desk.change(handoff, Change.COMMIT)

    def _held_idly(self, session: Session) -> list[Handoff]:
        """Claimed by a session that answered a question, and whose terminal is still open."""
        held = (
            h
            for h in self._ledger.unclosed.values()
            if is_beside(session, h) and not h.is_claimable
        )
        return [
            h
            for h in held
            if h.is_for(session.user)
            and h.owner_session not in (None, session.key)
            and session.source not in ("resume", "compact")
            and self._ledger.work(h.owner_session or "").has_answered
        ]

    def _mentions(self, session: Session, welcome: Welcome) -> str:
        if welcome.points_back:
            earlier = [
                s
                for s in self._ledger.sessions.values()
                if is_beside(session, s) and s.last_work_at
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
            f"A {agent_name(other.agent)} session is at work here: {one_line(other.title, 120)}"
            for other in welcome.others_at_work[:2]
        ]
        return "\n".join(lines)


def _if_here(session: Session, other: Session | Handoff, git: GitState | None) -> GitState | None:
    """This checkout's state says nothing of work that was done in another."""
    return git if other.worktree == session.worktree else None


def _briefing(briefer: Briefer, session: Session, said: str) -> str:
    room = MAX_BYTES - size(delimit(said)) - 2
    try:
        text = briefer(session, room)
    except Exception:
        log.exception("A briefing failed")  # The handoff is claimed, and must still go out.
        return ""
    return text if size(text) <= room else ""
