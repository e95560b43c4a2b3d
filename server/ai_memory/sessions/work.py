"""Folds a session's events into what was asked, what changed and what is left."""

import os
from collections.abc import Iterable
from enum import StrEnum

from ai_memory.sessions import events
from ai_memory.sessions.commands.failures import Failures
from ai_memory.sessions.commands.invocation import Invocation, invocations
from ai_memory.sessions.events import Event, GitState, Outcome, PlanItem
from ai_memory.sessions.git_state import lists
from ai_memory.sessions.prompts import is_filler, title_of


class Ending(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    FINISHED = "finished"
    INTERRUPTED = "interrupted"
    API_ERROR = "api-error"
    KILLED = "killed"
    SILENT = "silent"


class Unfinished(StrEnum):
    FAILING = "failing-commands"
    PLAN = "open-plan"
    CUT_SHORT = "cut-short"
    UNCOMMITTED = "uncommitted-edits"
    NOTE = "handed-off"


class Work:
    def __init__(self, history: Iterable[Event] = ()) -> None:
        self.prompts: list[str] = []
        self.inherited: list[events.Inherited] = []
        self.failures = Failures()
        self.files: dict[str, None] = {}
        self.runs: set[Invocation] = set()
        self.plan: list[PlanItem] = []
        self.carried_plan: list[PlanItem] = []
        self.note: events.Note | None = None
        self.reply = ""
        self.reply_is_old = False  # The user has asked for something since.
        self.api_error = ""
        self.ending = Ending.WAITING
        self.git: GitState | None = None
        self._edited_since_git: set[str] = set()
        for event in history:
            self.apply(event)

    @property
    def all_prompts(self) -> list[str]:
        return [*(prompt for taken in self.inherited for prompt in taken.prompts), *self.prompts]

    @property
    def title(self) -> str:
        own = [prompt for prompt in self.prompts if not is_filler(prompt)]
        summary = [self.note.summary] if self.note else []
        edited = [f"Changes to {', '.join(list(self.files)[:3])}"] if self.files else []
        return title_of(own or [*self.all_prompts, *summary, *edited])

    @property
    def has_answered(self) -> bool:
        return bool(self.prompts) and self.ending is Ending.WAITING

    @property
    def open_plan(self) -> list[PlanItem]:
        return [item for item in (*self.carried_plan, *self.plan) if item.is_open and item.text]

    def uncommitted_edits(self, git: GitState | None = None) -> list[str]:
        """By a newer reading of git if given, else by the journal's. With none, every edit."""
        unread = set() if git else self._edited_since_git
        listed = reading.uncommitted if (reading := git or self.git) else ()
        own = (file for file in self.files if not os.path.isabs(file))
        return [file for file in own if file in unread or any(lists(p, file) for p in listed)]

    def unfinished(self, git: GitState | None = None) -> tuple[Unfinished, ...]:
        reasons = {
            Unfinished.FAILING: any(not failure.is_slip for failure in self.failures.open),
            Unfinished.PLAN: self.open_plan,
            Unfinished.CUT_SHORT: self.ending not in (Ending.WAITING, Ending.FINISHED),
            Unfinished.UNCOMMITTED: self.uncommitted_edits(git),
            Unfinished.NOTE: self.note,
        }
        return tuple(reason for reason, holds in reasons.items() if holds)

    def apply(self, event: Event) -> None:
        match event:
            case events.Prompt():
                self.prompts.append(event.text)
                self.ending, self.reply_is_old = Ending.WORKING, True
            case events.Edit():
                self._note_edits(event.paths)
            case events.Command():
                self._note_edits(event.paths)
                self.failures.note_command(event)
                if event.outcome is not Outcome.LOOKUP:
                    self.runs.update(invocations(event.command, event.folder))
            case events.ToolUse(withheld=True, failed=False):
                self.failures.note_withheld_success()
            case events.Plan() if not event.subagent:
                self._note_plan(event)
            case events.Reply():
                self.reply, self.reply_is_old = event.text, False
                self.ending = Ending.WAITING
            case events.ApiError():
                self.ending, self.api_error = Ending.API_ERROR, event.text
            case events.Interrupted():
                self.ending = Ending.INTERRUPTED
            case events.Ended():
                self._close(Ending.INTERRUPTED)
            case events.Died():
                self._close(Ending.SILENT if event.by_silence else Ending.KILLED)
            case events.GitState():
                self.git = event
                self._edited_since_git.clear()
            case events.Note():
                self.note = event
                self._note_edits(event.files)
            case events.Inherited():
                self._inherit(event)

    def _close(self, if_mid_turn: Ending) -> None:
        closed = {Ending.WORKING: if_mid_turn, Ending.WAITING: Ending.FINISHED}
        self.ending = closed.get(self.ending, self.ending)

    def _note_edits(self, paths: tuple[str, ...]) -> None:
        self.files |= dict.fromkeys(paths)
        self._edited_since_git.update(paths)
        self.failures.note_edits(paths)

    def _note_plan(self, plan: events.Plan) -> None:
        # A session that makes its own plan after reading the carried one has replaced it.
        self.carried_plan = []
        if not plan.is_update:
            self.plan = list(plan.items)
            return
        for change in plan.items:
            known = next((item for item in self.plan if change.id and item.id == change.id), None)
            if known:
                update = change.model_dump(exclude_defaults=True)
                self.plan[self.plan.index(known)] = known.model_copy(update=update)
            else:
                self.plan.append(change)

    def _inherit(self, taken: events.Inherited) -> None:
        self.inherited.append(taken)
        self.carried_plan += taken.plan
        self._note_edits(taken.files)
        for command in taken.failures:
            self.failures.note_command(command)
            self.runs.update(invocations(command.command, command.folder))
