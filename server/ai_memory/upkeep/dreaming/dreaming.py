"""Runs dreams. A run only adds pages, and adds them all in one commit at its end."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from ai_memory.common.problem import Problem
from ai_memory.common.threads import DelayedJob
from ai_memory.projects.project import Project
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.live_settings import LiveSettings
from ai_memory.upkeep import commits
from ai_memory.upkeep.dreaming import tasks
from ai_memory.upkeep.dreaming.diary import Diary, diary_file
from ai_memory.upkeep.dreaming.model_calls import CancelledError, ModelCalls, OverBudgetError
from ai_memory.upkeep.dreaming.provider import RefusedError
from ai_memory.upkeep.dreaming.settings import DreamSettings
from ai_memory.upkeep.dreaming.topics import Group, groups_of
from ai_memory.upkeep.opaque_ids import mark, page_mark
from ai_memory.upkeep.outline import Outline
from ai_memory.upkeep.staleness.staleness import FileSighting
from ai_memory.wiki.page import Page
from ai_memory.wiki.wiki import Wiki
from ai_memory.wiki.writing import Draft
from ai_memory_hooks.errors import ConflictError, UserError

_GROUPS_A_RUN = 8
_ATTEMPTS_A_GROUP = 3
_SECONDS_BETWEEN_RUNS = 3600
_UNUSABLE = Problem("The model's reply was not the JSON that was asked for.", "Try another model.")

# A project's cold pages, and the files that its pages cite.
ColdPages = Callable[[Project], tuple[list[Outline], dict[str, list[FileSighting]]]]


@dataclass
class DreamRun:
    groups: list[Group] = field(default_factory=list)
    most_tokens: int = 0
    tokens: int = 0
    change: commits.Undoable | None = None
    stopped: Problem | None = None


class Dreaming:
    def __init__(
        self, folder: DataFolder, wiki: Wiki, cold_pages: ColdPages, clock: Callable[[], float]
    ) -> None:
        self._folder, self._wiki = folder, wiki
        self._cold_pages, self._clock = cold_pages, clock
        self._diary_file = diary_file(folder)
        self._running = threading.Lock()
        self._caller: ModelCalls | None = None
        self._yields = False  # Whether the run gives way to activity.
        self._last_activity = time.monotonic()
        self._job = DelayedJob("dreaming", self._when_idle)
        self._trouble: list[Problem] = []
        self.settings = LiveSettings(folder, DreamSettings)

    @property
    def is_running(self) -> bool:
        return self._running.locked()

    def start(self) -> None:
        self._job.start()
        self.note_activity()

    def close(self) -> None:
        self._last_activity = time.monotonic()
        if caller := self._caller:
            caller.cancel()
        self._job.stop()

    def note_activity(self) -> None:
        """While dreaming is off, no timer runs."""
        self._last_activity = time.monotonic()
        if self._yields and (caller := self._caller):
            caller.cancel()
        if (settings := self.settings()).enabled:
            self._job.run_within(settings.idle_minutes * 60)

    def turn(self, *, on: bool) -> None:
        if on:
            self._check_settings()
        DreamSettings.save(self._folder, enabled=on)
        self.note_activity()

    def problems(self) -> list[Problem]:
        return [*self.settings.problems(), *(self._trouble if self.settings().enabled else [])]

    def tokens_today(self) -> int:
        return self._diary_file.read().spent_on(date.fromtimestamp(self._clock()))

    @contextmanager
    def paused(self) -> Iterator[None]:
        if caller := self._caller:
            caller.cancel()
        with self._running:
            yield

    def plan(self, project: Project | None) -> DreamRun:
        """What a run would send. It calls nothing and changes nothing."""
        planned = list(self._planned(project, self._diary_file.read()))
        most = sum(tasks.merge_question(pages).most_tokens for _, pages in planned)
        return DreamRun([group for group, _ in planned], most)

    def dream(self, project: Project | None, *, in_idle_time: bool = False) -> DreamRun:
        """What was merged before a fault or a cancellation is kept: it has been paid for."""
        with self._calling(yields=in_idle_time) as caller:
            run, drafts, diary = DreamRun(), [], caller.diary
            diary.not_before = self._clock() + _SECONDS_BETWEEN_RUNS
            try:
                for group, pages in list(self._planned(project, diary)):
                    question = tasks.merge_question(pages)
                    run.most_tokens += question.most_tokens
                    if digest := tasks.parsed(tasks.Digest, caller.ask(question)):
                        drafts.append(tasks.digest_page(digest, pages, *self._credit(caller)))
                        run.groups.append(group)
                    else:
                        failures = diary.failures.get(_mark_of(group), 0)
                        diary.failures[_mark_of(group)], run.stopped = failures + 1, _UNUSABLE
            except UserError as error:
                run.stopped = Problem.of(error)
                if isinstance(error, RefusedError):
                    diary.not_before += error.retry_after
                if not isinstance(error, CancelledError | OverBudgetError):
                    self._trouble = [Problem.of(error, "Dreaming stopped")]
            run.change, run.tokens = self._commit(drafts, caller, "dream"), caller.tokens
            diary.merged |= {page_mark(g.project, path) for g in run.groups for path in g.paths}
            caller.save()
            return run

    def distill(self, page: Page, *, dry_run: bool) -> DreamRun:
        """Write the decisions and gotchas of a session's page."""
        question = tasks.distill_question(page)
        run = DreamRun([Group(page.project, page.title, [page.path])], question.most_tokens)
        if dry_run:
            return run
        with self._calling(yields=False) as caller:
            if not (insights := tasks.parsed(tasks.Insights, caller.ask(question))):
                raise _UNUSABLE.as_error()
            drafts = tasks.insight_pages(insights, page, *self._credit(caller))
            run.change, run.tokens = self._commit(drafts, caller, "distill"), caller.tokens
            return run

    def _planned(self, project: Project | None, diary: Diary) -> Iterator[tuple[Group, list[Page]]]:
        def groups() -> Iterator[Group]:
            for each in [project] if project else self._wiki.projects():
                cold, files = self._cold_pages(each)
                new = [page for page in cold if page_mark(each, page.path) not in diary.merged]
                yield from groups_of(new, files)

        hopeful = (g for g in groups() if diary.failures.get(_mark_of(g), 0) < _ATTEMPTS_A_GROUP)
        for group in islice(hopeful, _GROUPS_A_RUN):
            pages = [page for path in group.paths if (page := self._wiki.find(group.project, path))]
            if len(pages) > 1:
                yield group, pages

    def _commit(
        self, drafts: list[Draft], caller: ModelCalls, verb: str
    ) -> commits.Undoable | None:
        drafts = [draft for draft in drafts if not self._wiki.exists(draft.project, draft.path)]
        if not drafts:
            return None
        return commits.commit(self._wiki, drafts, author=caller.settings.model, message=verb)

    def _credit(self, caller: ModelCalls) -> tuple[str, date]:
        return caller.settings.model, date.fromtimestamp(self._clock())

    def _check_settings(self) -> None:
        for problem in self.settings.problems():
            raise UserError(problem.problem, remedy=problem.remedy)
        if not self.settings().model:
            raise UserError("No model is set up.", remedy="Run `ai-memory dream setup`.")

    @contextmanager
    def _calling(self, *, yields: bool) -> Iterator[ModelCalls]:
        self._check_settings()
        if not self._running.acquire(blocking=False):
            raise ConflictError("A dream is under way.", remedy="Try again in a moment.")
        try:
            self._yields, self._trouble = yields, []
            self._caller = ModelCalls(self.settings(), self._diary_file, self._clock)
            yield self._caller
        finally:
            self._caller = None
            self._running.release()

    def _when_idle(self) -> None:
        if not (settings := self.settings()).enabled:
            return
        try:
            until_idle = self._last_activity + settings.idle_minutes * 60 - time.monotonic()
            until_due = self._diary_file.read().not_before - self._clock()
            if (seconds := max(until_idle, until_due)) > 0:
                self._job.run_within(seconds)
                return
            self.dream(None, in_idle_time=True)
        except UserError as error:
            self._trouble = [Problem.of(error, "Dreaming cannot start")]
        self._job.run_within(_SECONDS_BETWEEN_RUNS)


def _mark_of(group: Group) -> str:
    return mark(group.project, *group.paths)
