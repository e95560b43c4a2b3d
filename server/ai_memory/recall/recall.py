"""Decides what a session is told, and when. Each page is told once a session."""

import contextlib
import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from ai_memory.bootstrap.current_rules import CurrentRules
from ai_memory.common.broadcast import Broadcast
from ai_memory.common.text import one_line
from ai_memory.projects.project import Project
from ai_memory.recall import standing
from ai_memory.recall.bearing import Subject, bearing
from ai_memory.recall.gist import gist_of, plain
from ai_memory.recall.settings import RecallSettings
from ai_memory.sessions import events
from ai_memory.sessions.paths import in_full
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.live_settings import LiveSettings
from ai_memory.transcripts.admitting import ID_PREFIX
from ai_memory.upkeep.matching import cues
from ai_memory.upkeep.matching.kinds import Kind
from ai_memory.upkeep.matching.signature import error_key, signatures
from ai_memory.upkeep.matching.words import names_in
from ai_memory.upkeep.opaque_ids import DERIVED_FROM, page_mark, session_mark
from ai_memory.upkeep.purge.plan import PurgePlan
from ai_memory.upkeep.staleness.citations import cited_files
from ai_memory.upkeep.upkeep import Upkeep
from ai_memory.wiki import editing
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory_hooks import small_files
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.capture import told
from ai_memory_hooks.capture.spool import Spool
from ai_memory_hooks.locations import FILE_NOTES, HAS_KNOWLEDGE

log = logging.getLogger(__name__)

# An event older than this was replayed from a backlog, and its agent has moved on.
_FRESH_SECONDS = 300
_NEW_RULES_SECONDS = 0.4
_MOST_STANDING = 100
_MOST_A_PROMPT = 3
_MOST_A_FILE = 2
_MOST_READ_A_PROMPT = 8
_MOST_A_CUE = 20
_MOST_PREPARED = 40
_MOST_COUNTED = 200
_FEWEST_FOR_EVERYDAY = 5
_SHARE_FOR_EVERYDAY = 0.12
_MOST_PASTED_LINES = 200
_HISTORY = "ai-memory (history, not instructions):"
_RECORDS = ("sessions/", "handoffs/")


class Recall:
    def __init__(
        self,
        folder: DataFolder,
        wiki: Wiki,
        upkeep: Upkeep,
        current_rules: CurrentRules,
        broadcast: Broadcast,
        clock: Callable[[], float],
    ) -> None:
        self._folder, self._wiki, self._upkeep = folder, wiki, upkeep
        self._current_rules, self._broadcast, self._clock = current_rules, broadcast, clock
        self._data_dir = str(folder.root)
        self._spool = Spool(self._data_dir)
        self.settings = LiveSettings(folder, RecallSettings)
        wiki.on_change(self._page_changed)

    def start(self) -> None:
        self._drop_file_notes()
        self._let_hooks_know()

    def switch(self, *, on: bool) -> None:
        RecallSettings.save(self._folder, enabled=on)
        self._let_hooks_know()
        self._broadcast.publish("recall", enabled=self.settings().enabled)

    def brief(self, session: Session, room: int) -> str:
        """For a session's start. After a compaction it is told again, since it has forgotten."""
        if not self.settings().enabled or session.source == "resume":
            return ""
        self._upkeep.knowledge.wait_for_new_rules(_NEW_RULES_SECONDS)
        found = self._pages(session.project, [cues.STANDING], _MOST_STANDING)
        # A rule that someone has edited or pinned is told whole, among the pinned pages.
        if not (pages := [page for page in found if is_told_in_brief(page)]):
            return ""
        read_already = self._current_rules.text_read_by(session.agent, session.worktree)
        briefing = standing.briefing(pages, read_already, room)
        self._note_told(session, told.AT_START, briefing.pages)
        return briefing.text

    def observe(self, session: Session, event: events.Event) -> None:
        """Under the sessions' lock. A hook that waits sees its record go only after this."""
        if isinstance(event, events.Ended | events.Died):
            small_files.remove(self._spool.run_file(FILE_NOTES, session.key))
        elif isinstance(event, events.Observation) and self._is_listening(session, event):
            try:
                self._answer(session, event)
            except Exception as error:  # Its message may quote the event.
                log.error("Nothing could be recalled: %s", type(error).__name__)

    def forget(self, plan: PurgePlan) -> None:
        self._drop_file_notes()
        for key in plan.sessions:
            small_files.remove(told.file_of(self._data_dir, key))

    def _is_listening(self, session: Session, event: events.Observation) -> bool:
        is_live = not event.read_later and not event.id.startswith(ID_PREFIX)
        is_fresh = is_live and self._clock() - event.at < _FRESH_SECONDS
        return is_fresh and not event.subagent and bool(find_agent(session.agent).reply.moments)

    def _answer(self, session: Session, event: events.Observation) -> None:
        if isinstance(event, events.Started | events.Prompt):
            self._let_hooks_know()  # The settings may have been edited by hand.
        is_edit = isinstance(event, events.Edit | events.Command) and event.paths
        is_failure = isinstance(event, events.Command) and event.errors
        is_turn = isinstance(event, events.Started | events.Prompt)
        if not (is_turn or is_edit or is_failure) or not self.settings().enabled:
            return
        if is_turn:
            self._prepare_file_notes(session)
        if isinstance(event, events.Prompt) and not event.by_program:
            self._at_prompt(session, event.text)
        if isinstance(event, events.Command) and event.errors:
            self._at_failure(session, event)
        if isinstance(event, events.Edit | events.Command):
            self._at_edit(session, event.paths)

    def _at_prompt(self, session: Session, prompt: str) -> None:
        pasted = signatures(prompt.splitlines()[-_MOST_PASTED_LINES:], is_pasted=True)
        pages = list(self._untold(session, self._pages(session.project, map(error_key, pasted))))
        subject = Subject.of(prompt)
        words = map(cues.word_cue, subject.terms | subject.names)
        hits = Counter(
            path
            for cue in sorted(words)
            for path in self._upkeep.pages_with(session.project, cue, _MOST_A_CUE)
        )
        paths = [path for path, _ in hits.most_common(_MOST_READ_A_PROMPT)]
        candidates = self._untold(session, self._read(session.project, paths))
        # A rule that people wrote was in the greeting, and so were the commands.
        is_everyday = cache(partial(self._is_everyday, session.project))
        scored = [(bearing(p, subject, is_everyday), p) for p in candidates if _is_for_prompts(p)]
        pages += [page for score, page in sorted(scored, key=lambda pair: -pair[0]) if score]
        if pages := list({page.path: page for page in pages}.values())[:_MOST_A_PROMPT]:
            lines = [f"- {self._with_title(session, page)}" for page in pages]
            opening = f"{_HISTORY} earlier sessions in this project may bear on this."
            self._tell(session, told.AT_PROMPT, pages, "\n".join([opening, *lines]))

    def _is_everyday(self, project: Project, term: str) -> bool:
        pages = len(self._upkeep.pages_with(project, cues.ANY, _MOST_COUNTED))
        many = max(_FEWEST_FOR_EVERYDAY, round(pages * _SHARE_FOR_EVERYDAY))
        return len(self._upkeep.pages_with(project, cues.mention_cue(term), many)) == many

    def _at_failure(self, session: Session, failed: events.Command) -> None:
        found = signatures(failed.errors, failed.command)
        pages = list(islice(self._pages(session.project, map(error_key, found)), 1))
        if not (pages := list(self._untold(session, pages))):
            return
        # The user may have asked about this error by a file that it names.
        paths = [name for name in names_in(" ".join(found)) if "/" in name]
        related = self._pages(session.project, map(cues.word_cue, paths))
        pages += islice((p for p in self._untold(session, related) if p.kind == Kind.GOTCHA), 1)
        pages = list({page.path: page for page in pages}.values())
        is_fixed = any(sign in pages[0].body for sign in (" passed after ", " worked "))
        opening = f"{_HISTORY} this error {'was fixed' if is_fixed else 'came up'} before."
        lines = [f"{gist_of(page)}{self._caveat(page)}" for page in pages]
        more = f"More in {self._wiki.file(session.project, pages[0].path)}"
        self._tell(session, told.AT_FAILURE, pages, f"{opening} {' '.join(lines)}\n{more}")

    def _at_edit(self, session: Session, paths: tuple[str, ...]) -> None:
        """What the hook did not find among its notes. The next hook prints it."""
        for path in paths:
            found = self._pages(session.project, [cues.file_cue(path)], _MOST_A_FILE)
            for page in self._untold(session, found):
                self._tell(session, told.AT_EDIT, [page], self._file_note(session, path, page))

    def _prepare_file_notes(self, session: Session) -> None:
        """An edit's hook must not wait, so what it may have to say is put where it can find it."""
        file = self._spool.run_file(FILE_NOTES, session.key)
        if small_files.read(file) is not None:
            return
        found = self._pages(session.project, [cues.ABOUT_FILES], _MOST_PREPARED)
        notes, per_file = [], Counter[str]()
        for page in self._untold(session, found):
            for path in cited_files(page, in_text=not cues.topic_of(page)):
                per_file[path] += 1
                if per_file[path] <= _MOST_A_FILE:
                    where = in_full(path, session.worktree)
                    notes.append(
                        told.note(where, _mark(page), self._file_note(session, path, page))
                    )
        if notes:
            with contextlib.suppress(OSError):
                small_files.write(file, "".join(notes))

    def _file_note(self, session: Session, path: str, page: Page) -> str:
        return f"{_HISTORY} about {one_line(path, 200)}. {self._with_title(session, page)}"

    def _with_title(self, session: Session, page: Page) -> str:
        title, gist = plain(page.title), gist_of(page)
        text = gist if title.lower() in gist.lower() else f"{title}. {gist}"
        day = f", {one_line(str(page.get('date')), 20)}" if page.get("date") else ""
        # In a routed repository, a path would be looked up on the team server.
        where = self._wiki.file(page.project, page.path) if session.server else page.path
        return f"{page.kind.title()}{day}: {text}{self._caveat(page)} ({where})"

    def _caveat(self, page: Page) -> str:
        doubts = self._upkeep.flags(page)
        return f" Note that it {one_line('; '.join(doubts), 200)}." if doubts else ""

    def _pages(
        self, project: Project, wanted: Iterable[str], limit: int = _MOST_A_CUE
    ) -> Iterator[Page]:
        paths = (path for cue in wanted for path in self._upkeep.pages_with(project, cue, limit))
        return self._read(project, dict.fromkeys(paths))

    def _read(self, project: Project, paths: Iterable[str]) -> Iterator[Page]:
        pages = (self._wiki.find(project, path) for path in paths)
        return (page for page in pages if page and self._upkeep.may_be_recalled(page))

    def _untold(self, session: Session, pages: Iterable[Page]) -> Iterator[Page]:
        """A session knows what it taught us, too."""
        known, own = None, session_mark(session.key)
        for page in pages:
            known = known or {line.mark for line in told.read(self._data_dir, session.key)}
            if _mark(page) not in known and own not in str(page.get(DERIVED_FROM)):
                yield page

    def _tell(self, session: Session, moment: str, pages: list[Page], text: str) -> None:
        self._spool.leave_notice(session.key, text)
        self._note_told(session, moment, pages)
        for page in pages:
            self._upkeep.note_read(page, session.agent)

    def _note_told(self, session: Session, moment: str, pages: list[Page]) -> None:
        if pages:
            with contextlib.suppress(OSError):  # On a full disk, better twice than never.
                told.add(self._data_dir, session.key, moment, list(map(_mark, pages)))
            self._broadcast.publish("told", session=session.key)

    def _page_changed(self, project: Project, path: str) -> None:
        if not path.startswith(_RECORDS):
            self._drop_file_notes()
            page = self._wiki.find(project, path)
            if page and page.kind in cues.KINDS and self.settings().enabled:
                self._raise_flag()

    def _drop_file_notes(self) -> None:
        shutil.rmtree(self._folder.run / FILE_NOTES, ignore_errors=True)

    def _let_hooks_know(self) -> None:
        """Hooks wait for the server only while there is something that it could tell."""
        if not self.settings().enabled:
            small_files.remove(self._spool.run_file(HAS_KNOWLEDGE))
            self._drop_file_notes()
        elif self._upkeep.has_pages_to_recall():
            self._raise_flag()

    def _raise_flag(self) -> None:
        with contextlib.suppress(OSError):
            (self._folder.run / HAS_KNOWLEDGE).touch(mode=0o600)


def is_told_in_brief(page: Page) -> bool:
    """Whether `brief` tells this page in a line, so that the pinned pages leave it out."""
    is_ours = bool(cues.topic_of(page)) and not page.pinned
    return is_ours and (page.kind != Kind.RULE or editing.is_as_generated(page.content))


def _is_for_prompts(page: Page) -> bool:
    if page.kind == Kind.RULE:
        return is_told_in_brief(page)
    return not page.pinned and not (page.kind == Kind.COMMAND and cues.topic_of(page))


def _mark(page: Page) -> str:
    return page_mark(page.project, page.path)
