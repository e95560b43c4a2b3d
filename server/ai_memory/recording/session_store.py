"""Every session and handoff, as the journal has them. Changes reach the journal first."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import takewhile

from pydantic import TypeAdapter, ValidationError

from ai_memory.handoffs import rules
from ai_memory.handoffs.handoff import Handoff, State
from ai_memory.sessions import events
from ai_memory.sessions.events import Event
from ai_memory.sessions.journal import Journal
from ai_memory.sessions.paths import in_full, relative
from ai_memory.sessions.session import Session
from ai_memory.sessions.titles import UNTITLED
from ai_memory.sessions.work import Work
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory_hooks import __version__

_SESSIONS_KEPT_FOLDED = 128
_TITLE_PROMPTS = 5
_MAY_CHANGE_TITLE = (events.Prompt, events.Note, events.Reply, events.Committed, events.Ended)
_CACHE = TypeAdapter(tuple[str, list[Session], list[Handoff]])


@dataclass
class _Folded:
    work: Work = field(default_factory=Work)
    ids: set[str] = field(default_factory=set)


class SessionStore:
    """Not safe across threads: `Memory` holds the lock."""

    def __init__(self, folder: DataFolder) -> None:
        self.journal = Journal(folder.journal)
        self.sessions: dict[str, Session] = {}
        self.handoffs: dict[str, Handoff] = {}
        # The few of each that rules have to look at again and again.
        self.live: dict[str, Session] = {}
        self.unclosed: dict[str, Handoff] = {}
        # The ids of the handoffs that each session left or once held, in order.
        self._concerning: dict[str, dict[str, None]] = {}
        self.before_append: list[Callable[[str], None]] = []
        self.after_append: list[Callable[[Session, Event], None]] = []
        self._cache_file = folder.index / "sessions.json"
        self._folded: OrderedDict[str, _Folded] = OrderedDict()

    def load(self) -> None:
        """Read only the journals that have grown since the cache was saved."""
        sizes = self.journal.scan()
        sessions, handoffs = self._read_cache()
        for session in sessions:
            if sizes.get(session.key) == session.journal_size:
                self._keep(session)
        for handoff in handoffs:
            if handoff.session in self.sessions:
                self._keep_handoff(handoff)
        for key in (changed := sorted(sizes.keys() - self.sessions.keys())):
            folded = _Folded()
            for event in self.journal.read(key):
                self._apply(key, folded, event, sizes[key])
        if changed:
            self.save_cache()

    def save_cache(self) -> None:
        state = (__version__, list(self.sessions.values()), list(self.handoffs.values()))
        try:
            write_atomically(self._cache_file, _CACHE.dump_json(state, exclude_defaults=True))
        except OSError:
            return  # The next start is only slower.

    def append(self, key: str, event: Event) -> None:
        """An event that the journal already holds is passed over, so a replay is harmless."""
        folded = self._fold(key)
        if event.id in folded.ids:
            return
        for listener in self.before_append:
            listener(key)
        self._apply(key, folded, event, self.journal.append(key, event))
        for observer in self.after_append:
            observer(self.sessions[key], event)

    def erase(self, key: str) -> None:
        """For `purge` alone."""
        self.journal.erase(key)
        for kept in (self.sessions, self.live, self._folded):
            kept.pop(key, None)
        for handoff in self.left_by(key):
            del self.handoffs[handoff.id]
            self.unclosed.pop(handoff.id, None)

    def disinherit(self, key: str) -> None:
        """For `purge` alone. A title and a page's name may have come from the inherited goal."""
        if key not in self.sessions:
            return
        for listener in self.before_append:
            listener(key)
        kept, work = [], Work()
        for event in self.journal.read(key):
            if isinstance(event, events.HandoffOpened):
                event = event.model_copy(update={"title": work.title})
            if not isinstance(event, events.Inherited | events.PageChosen):
                work.apply(event)
                kept.append(event)
        size = self.journal.rewrite(key, kept)
        self._folded[key] = folded = _Folded()
        for event in kept:
            self._apply(key, folded, event, size)

    def concerns(self, key: str) -> bool:
        """Whether the session has ever left or held a handoff."""
        return key in self._concerning

    def left_by(self, key: str) -> list[Handoff]:
        return [handoff for handoff in self._handoffs_concerning(key) if handoff.session == key]

    def unclosed_of(self, key: str) -> list[Handoff]:
        return [handoff for handoff in self.left_by(key) if handoff.id in self.unclosed]

    def held_by(self, key: str) -> list[Handoff]:
        """Also those that it abandoned, and that nobody has claimed since."""
        found = self._handoffs_concerning(key)
        return [h for h in found if h.owner_session == key and h.id in self.unclosed]

    def holds(self, key: str, event_id: str) -> bool:
        return event_id in self._fold(key).ids

    def work(self, key: str) -> Work:
        return self._fold(key).work

    def work_of(self, handoff: Handoff) -> Work:
        """The work as it stood when the handoff opened. Going on with it closes the handoff."""
        if handoff.state is not State.CLOSED:
            return self.work(handoff.session)
        return Work(
            takewhile(
                lambda event: (
                    not (isinstance(event, events.HandoffOpened) and event.handoff == handoff.id)
                ),
                self.journal.read(handoff.session),
            )
        )

    def _handoffs_concerning(self, key: str) -> list[Handoff]:
        return [
            self.handoffs[known]
            for known in self._concerning.get(key, ())
            if known in self.handoffs
        ]

    def _fold(self, key: str) -> _Folded:
        if key not in self._folded:
            history = list(self.journal.read(key)) if key in self.sessions else []
            self._folded[key] = _Folded(Work(history), {event.id for event in history})
            if len(self._folded) > _SESSIONS_KEPT_FOLDED:
                self._folded.popitem(last=False)
        self._folded.move_to_end(key)
        return self._folded[key]

    def _apply(self, key: str, folded: _Folded, event: Event, journal_size: int) -> None:
        if isinstance(event, events.Header):
            self.sessions[key] = Session.from_header(key, event)
        if not (session := self.sessions.get(key)):
            return
        folded.ids.add(event.id)
        folded.work.apply(event)
        session.apply(event)
        session.journal_size = journal_size
        # Later prompts seldom change the title, and working it out is slow.
        is_early = len(folded.work.prompts) <= _TITLE_PROMPTS
        may_name_it = isinstance(event, _MAY_CHANGE_TITLE) or session.title in ("", UNTITLED)
        if (is_early and may_name_it) or isinstance(event, events.Inherited):
            session.title = folded.work.session_title
        self._keep(session)
        if isinstance(event, events.HandoffOpened):
            self._keep_handoff(_opened(session, event))
        elif isinstance(event, events.HandoffChanged) and event.handoff in self.handoffs:
            handoff = self.handoffs[event.handoff]
            self._keep_handoff(rules.after(handoff, event) or handoff)
        elif isinstance(event, events.Moved):
            for handoff in self.left_by(key):
                self._keep_handoff(_moved(handoff, event))

    def _keep(self, session: Session) -> None:
        self.sessions[session.key] = self.live[session.key] = session
        if not session.is_live:
            del self.live[session.key]

    def _keep_handoff(self, handoff: Handoff) -> None:
        self.handoffs[handoff.id] = self.unclosed[handoff.id] = handoff
        for key in filter(None, (handoff.session, handoff.owner_session)):
            self._concerning.setdefault(key, {})[handoff.id] = None
        if handoff.state is State.CLOSED:
            del self.unclosed[handoff.id]

    def _read_cache(self) -> tuple[list[Session], list[Handoff]]:
        try:
            version, sessions, handoffs = _CACHE.validate_json(self._cache_file.read_bytes())
        except (OSError, ValidationError):
            return [], []
        return (sessions, handoffs) if version == __version__ else ([], [])


def _moved(handoff: Handoff, to: events.Moved) -> Handoff:
    if not handoff.sites:
        return replace(handoff, project=to.project, worktree=to.worktree)
    sites = []
    for site in handoff.sites:
        from_start = relative(site.worktree, handoff.started_in, handoff.started_in)
        project = to.project if site.project == handoff.project else site.project
        sites.append(events.Site(project=project, worktree=in_full(from_start, to.worktree)))
    moved = replace(handoff, project=to.project, started_in=to.worktree)
    return replace(moved, sites=tuple(sites), worktree=sites[0].worktree)


def _opened(session: Session, event: events.HandoffOpened) -> Handoff:
    return Handoff(
        id=event.handoff,
        session=session.key,
        from_agent=session.agent,
        project=session.project,
        worktree=event.sites[0].worktree if event.sites else session.worktree,
        sites=event.sites,
        started_in=session.worktree if event.sites else "",
        title=event.title,
        # When the work stopped, which may be long before a server noticed.
        opened_at=max(session.last_at, session.last_work_at),
        changed_at=event.at,
        unfinished=event.unfinished,
        branch=event.branch,
        headless=session.headless,
        by_request=event.by_request,
        has_page=bool(event.unfinished),
        workstream=session.workstream,
        user=session.user,
        machine=session.machine,
        audience=session.audience,
    )
