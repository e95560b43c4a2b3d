"""Introduces work to its reader: who did it, when, how it ended and where the rest is."""

import os
from collections.abc import Callable
from datetime import datetime

from ai_memory.common.names import numbered, slug
from ai_memory.common.quoting import code
from ai_memory.common.text import size
from ai_memory.handoffs.handoff import Handoff
from ai_memory.handoffs.text import describe, describe_finished
from ai_memory.recording.session_store import SessionStore
from ai_memory.sessions import events, wording
from ai_memory.sessions.events import GitState
from ai_memory.sessions.paths import in_full
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Unfinished, Work
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.capture.injected import delimit
from ai_memory_hooks.capture.spool import new_id

# Claude Code and Codex cut injected text at 10,000.
MAX_BYTES = 9_000
_BODY_BYTES = MAX_BYTES - size(delimit(""))


class Narrator:
    def __init__(self, store: SessionStore, wiki: Wiki, clock: Callable[[], float]) -> None:
        self._store, self._wiki, self._clock = store, wiki, clock

    def handoff(
        self,
        handoff: Handoff,
        git_now: GitState | None = None,
        budget: int = _BODY_BYTES,
        *,
        elsewhere: bool = False,
    ) -> str:
        work = self._store.work_of(handoff)
        page = self.page_file(self._store.sessions[handoff.session])
        whose = f"{handoff.user}'s " if handoff.user else ""
        origin = f"{whose}{agent_name(handoff.from_agent)}, {wording.local_time(handoff.opened_at)}"
        ending = "It wrote this handoff itself." if handoff.by_request else wording.ending(work)
        if not handoff.unfinished:
            opening = f"Finished work by {origin} (handoff {handoff.id}).{_whereabouts(work)}"
            return describe_finished(work, opening, page, budget)
        opening = f"Unfinished work from {origin} (handoff {handoff.id}). {ending}"
        opening += _whereabouts(work)
        if Unfinished.DESIGN in handoff.unfinished:
            opening += " The work was talked over, and no file has been changed for it yet."
        if not handoff.machine and not os.path.isdir(handoff.worktree):
            opening += " Its checkout has been removed, and with it whatever was not committed."
        if elsewhere:
            opening += " It ran on another machine, so its uncommitted edits are not here."
        return describe(work, opening, page, git_now, budget)

    def live_session(self, session: Session, git_now: GitState | None, budget: int) -> str:
        work = self._store.work(session.key)
        opening = (
            f"A {agent_name(session.agent)} session here has unfinished work, and was last active "
            f"{wording.local_time(session.last_at)}. {wording.ending(work)} The work is still its "
            "own: it may be running, stuck at a usage limit or just closed. Continue it only if "
            "the user wants that; editing one of its files takes it over."
        ) + _whereabouts(work)
        return describe(work, opening, self.page_file(session), git_now, budget)

    def page_file(self, session: Session) -> str:
        path = session.page or self.choose_page(session)
        if session.machine:
            return f"{path} on the team server" + f" (private to {session.user})" * bool(
                session.user
            )
        return str(self._wiki.file(session.project, path))

    def choose_page(self, session: Session) -> str:
        """Give the session a readable path that nothing else has, and journal it."""
        sessions = self._store.sessions.values()
        taken = {other.page for other in sessions if other.page_project == session.page_project}
        stem = (
            f"sessions/{datetime.fromtimestamp(session.started_at):%Y-%m-%d}-{slug(session.title)}"
        )
        paths = numbered(stem)
        path = next(
            p for p in paths if p not in taken and not self._wiki.exists(session.page_project, p)
        )
        self._store.append(session.key, events.PageChosen(id=new_id(), at=self._clock(), path=path))
        self._store.journal.flush()
        return path


def _whereabouts(work: Work) -> str:
    if not (checkout := work.changes.main_checkout):
        return ""
    return f" The work is in {code(in_full(checkout, work.worktree))}, and paths start there."
