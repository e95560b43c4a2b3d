"""What a person or an MCP tool can do with handoffs."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager

from ai_memory.common.json_object import Json
from ai_memory.handoffs import rules
from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.handoffs.taking_up import instructions_of
from ai_memory.projects.project import Place, Project
from ai_memory.recording.handoff_changes import HandoffChanges, owner_for
from ai_memory.recording.ingest import Ingest
from ai_memory.recording.narrator import Narrator
from ai_memory.recording.session_store import SessionStore
from ai_memory.recording.views import handoff_view
from ai_memory.sessions import events
from ai_memory.sessions.commands.error_lines import locations_in
from ai_memory.sessions.events import Change, Owner
from ai_memory.sessions.session import Session
from ai_memory_hooks.capture.injected import delimit
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.capture.spool import new_id, session_key
from ai_memory_hooks.errors import NotFoundError

# The person at this machine.
USER = Owner(name="user")
_SHORTEST_ID = 4


def one_with_id(handoffs: Iterable[Handoff], handoff_id: str) -> Handoff:
    """By its id, or a start of it that no other has."""
    found = [handoff for handoff in handoffs if handoff.id.startswith(handoff_id.lower())]
    if len(found) != 1 or len(handoff_id) < _SHORTEST_ID:
        raise NotFoundError(
            f"There is no handoff {handoff_id[:40]!r}.", remedy="See `ai-memory handoffs --all`."
        )
    return found[0]


class HandoffActions:
    def __init__(
        self,
        store: SessionStore,
        changes: HandoffChanges,
        narrator: Narrator,
        ingest: Ingest,
        current: Callable[[], AbstractContextManager[None]],
        clock: Callable[[], float],
    ) -> None:
        self._store, self._changes, self._narrator = store, changes, narrator
        self._ingest, self._current, self._clock = ingest, current, clock

    def find(self, project: Project | None = None, *, every_state: bool = False) -> list[Handoff]:
        """Newest first."""
        with self._current():
            handoffs = self._store.handoffs if every_state else self._store.unclosed
            found = [h for h in handoffs.values() if not project or project in h.projects]
        wanted = (handoff for handoff in found if every_state or handoff.is_claimable)
        return sorted(wanted, key=lambda handoff: handoff.opened_at, reverse=True)

    def get(self, handoff_id: str) -> Handoff:
        with self._current():
            return one_with_id(self._store.handoffs.values(), handoff_id)

    def detail(self, handoff_id: str) -> Json:
        """`text` is for a person to read, and `prompt` is the same as an agent gets it."""
        with self._current():
            handoff = self.get(handoff_id)
            work = self._store.work_of(handoff)
            session = self._store.sessions[handoff.session]
            git_now = self._changes.checkouts.read_main(session)
            text = self._narrator.handoff(handoff, git_now)
            locations = [
                {"file": os.path.join(session.worktree, failure.command.folder, file), "line": line}
                for failure in reversed(work.failures.open)
                for file, line in locations_in(failure.command.errors)
            ]
            changed = dict.fromkeys([*work.task_in_hand.files[::-1], *work.changes.pending])
            return handoff_view(handoff) | {
                "text": text,
                "prompt": delimit(text),
                "files": [os.path.join(session.worktree, file) for file in changed],
                "locations": locations,
                "session_page": session.page,
            }

    def change(self, handoff_id: str, change: Change, owner: Owner = USER) -> Handoff:
        """Claim, release, dismiss or take up. ConflictError names whoever holds it."""
        with self._current():
            handoff = self._changes.change(self.get(handoff_id), change, owner)
            self._store.journal.flush()
        return handoff

    def keep_instructions(self, handoff: Handoff, reader: Session) -> None:
        """A session that is told of finished work keeps what the user laid down during it."""
        with self._current():
            kept = instructions_of(self._store.work_of(handoff), handoff, self._clock())
            if kept.instructions:
                self._store.append(reader.key, kept)

    def share(self, handoff_id: str, audience: str) -> Handoff:
        """With a teammate, with `EVERYONE`, or with no audience to make it private again."""
        with self._current():
            handoff = self._changes.share(self.get(handoff_id), audience)
            self._store.journal.flush()
        return handoff

    def accept(
        self,
        place: Place,
        taker: Session | None,
        handoff_id: str | None = None,
        person: Owner = USER,
    ) -> Handoff | None:
        """Take up the named handoff, else the one the session holds, else the best one here."""
        with self._current():
            handoff = self.get(handoff_id) if handoff_id else self._best(place, taker, person.user)
            if not handoff:
                return None
            owner = owner_for(taker) if taker else person
            if handoff.state is State.CLOSED and taker and handoff.owner == owner:
                return handoff
            if self._changes.allows(handoff, Change.CLAIM, owner):
                handoff = self._changes.change(handoff, Change.CLAIM, owner)
            if taker:
                handoff = self._changes.take_up(handoff, taker)
            else:
                handoff = self._changes.change(handoff, Change.TAKE_UP, owner)
            self._store.journal.flush()
        return handoff

    def write(
        self,
        place: Place,
        author: Session | None,
        summary: str,
        *,
        agent: str = "agent",
        user: str = "",
        audience: str = "",
        next_steps: Sequence[str] = (),
        open_questions: Sequence[str] = (),
        files: Sequence[str] = (),
    ) -> Handoff:
        """Open a handoff in an agent's own words, on top of what its session's hooks saw."""
        note = events.Note(
            id=new_id(),
            at=self._clock(),
            summary=clean(summary),
            next_steps=tuple(map(clean, next_steps)),
            open_questions=tuple(map(clean, open_questions)),
            files=tuple(clean(file).removeprefix(place.worktree + os.sep) for file in files),
        )
        with self._current():
            session = author or self._session_without_hooks(place, clean(agent), user)
            self._changes.take_back(session)
            self._ingest.journal(session, note)
            handoff = self._changes.open(session, by_request=True)
            if audience:
                handoff = self._changes.share(handoff, audience)
            if not author:
                self._ingest.end(session)
            self._store.journal.flush()
        return handoff

    def _best(self, place: Place, taker: Session | None, user: str) -> Handoff | None:
        here = [h for h in self._store.handoffs.values() if rules.is_beside(place, h)]
        here = [h for h in here if h.is_for(user)]
        if taker:
            if held := [h for h in self._store.held_by(taker.key) if h in here]:
                return held[-1]
            shown = self._changes.silent_session_shown_to(taker)
            if shown and (left := self._changes.handoff_of(shown)) and left.is_claimable:
                return left
        arrival = rules.Arrival(session=taker.key if taker else "", user=user)
        welcome = rules.welcome(arrival, here, [], self._clock())
        return welcome.claim or next(iter(welcome.mentions), None)

    def _session_without_hooks(self, place: Place, agent: str, user: str) -> Session:
        header = events.Header(
            id="session",
            at=self._clock(),
            agent=agent,
            session_id=new_id(),
            project=place.project,
            worktree=place.worktree,
            user=user,
            machine=place.machine,
        )
        key = session_key(agent, header.session_id)
        self._store.append(key, header)
        return self._store.sessions[key]
