"""The lines of a journal: what hooks observed, and what the server then decided."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ai_memory.project import Project

_YEAR_3000 = 32_503_680_000
Timestamp = Annotated[float, Field(ge=0, lt=_YEAR_3000)]
# A handoff with this audience is for all who can read its project.
EVERYONE = "*"


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    LOOKUP = "lookup"  # It only showed something, so how it ended is no news.


class PlanItem(Value):
    text: str = ""
    status: str = ""
    id: str = ""

    @property
    def is_open(self) -> bool:
        return self.status.lower() not in ("completed", "done", "cancelled", "deleted")


class Owner(Value):
    """Who holds a handoff: a session, or with no session, a person."""

    name: str
    session: str | None = None
    user: str = ""  # On a team server, the member behind it.


class Entry(Value):
    id: str
    at: Timestamp


class Observation(Entry):
    """Something that a hook saw."""

    process: tuple[int, str] | None = None
    subagent: bool = False


class Started(Observation):
    kind: Literal["started"] = "started"
    source: str = ""
    headless: bool = False
    leaves_handoffs: bool = True
    transcript: str = ""


class Prompt(Observation):
    kind: Literal["prompt"] = "prompt"
    text: str = ""


class Command(Observation):
    kind: Literal["command"] = "command"
    command: str
    outcome: Outcome
    exit_code: int | None = None
    errors: tuple[str, ...] = ()
    folder: str = ""  # Relative to the worktree.
    paths: tuple[str, ...] = ()  # Files that it plainly wrote.


class Edit(Observation):
    kind: Literal["edit"] = "edit"
    paths: tuple[str, ...]


class ToolUse(Observation):
    """A call that changed nothing, or whose details capture policy withheld."""

    kind: Literal["tool"] = "tool"
    tool: str = ""
    paths: tuple[str, ...] = ()
    failed: bool = False
    withheld: bool = False


class Plan(Observation):
    kind: Literal["plan"] = "plan"
    items: tuple[PlanItem, ...] = ()
    is_update: bool = False


class Reply(Observation):
    kind: Literal["reply"] = "reply"
    text: str = ""


class ApiError(Observation):
    kind: Literal["api-error"] = "api-error"
    text: str = ""


class Interrupted(Observation):
    kind: Literal["interrupted"] = "interrupted"


class Compacted(Observation):
    kind: Literal["compacted"] = "compacted"


class Ended(Observation):
    kind: Literal["ended"] = "ended"
    reason: str = ""


class Header(Entry):
    """The first line of each journal."""

    kind: Literal["session"] = "session"
    agent: str
    session_id: str
    project: Project
    worktree: str
    workstream: str = ""
    leaves_handoffs: bool = True
    # Where it ran: the server that its events go on to, and the checkout's identity there.
    server: str = ""
    origin: str = ""
    # On that server: whose session it is, and the machine that it came from.
    user: str = ""
    machine: str = ""


class Confirmed(Entry):
    """The session's hook printed this handoff."""

    kind: Literal["confirmed"] = "confirmed"
    handoff: str


class Died(Entry):
    kind: Literal["died"] = "died"
    by_silence: bool = False


class GitState(Entry):
    kind: Literal["git"] = "git"
    branch: str = ""
    head: str = ""
    uncommitted: tuple[str, ...] = ()
    more_uncommitted: int = 0


class Note(Entry):
    """A handoff in an agent's own words."""

    kind: Literal["note"] = "note"
    summary: str
    next_steps: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


class Inherited(Entry):
    """The unfinished part of a handoff that this session took up."""

    kind: Literal["inherited"] = "inherited"
    handoff: str
    from_agent: str
    prompts: tuple[str, ...] = ()
    failures: tuple[Command, ...] = ()
    plan: tuple[PlanItem, ...] = ()
    files: tuple[str, ...] = ()


class Shown(Entry):
    """This session was shown the state of another that looked alive."""

    kind: Literal["shown"] = "shown"
    session: str
    last_work_at: float


class PageChosen(Entry):
    kind: Literal["page"] = "page"
    path: str


class Moved(Entry):
    """The session's project was renamed or merged, or its checkout is in another folder now."""

    kind: Literal["moved"] = "moved"
    project: Project
    worktree: str


class HandoffOpened(Entry):
    kind: Literal["handoff-opened"] = "handoff-opened"
    handoff: str
    title: str
    unfinished: tuple[str, ...] = ()
    branch: str = ""
    by_request: bool = False


class Change(StrEnum):
    CLAIM = "claim"
    DELIVER = "deliver"
    RELEASE = "release"
    ABANDON = "abandon"
    TAKE_UP = "take-up"
    TAKE_BACK = "take-back"
    DISMISS = "dismiss"
    EXPIRE = "expire"
    REOPEN = "reopen"  # It expired by a clock that was ahead.
    SHARE = "share"
    COMMIT = "commit"  # Its edits have been committed since.


class HandoffChanged(Entry):
    kind: Literal["handoff-changed"] = "handoff-changed"
    handoff: str
    change: Change
    owner: Owner | None = None
    audience: str = ""


Observed = (
    Started
    | Prompt
    | Command
    | Edit
    | ToolUse
    | Plan
    | Reply
    | ApiError
    | Interrupted
    | Compacted
    | Ended
)
Decided = (
    Header
    | Confirmed
    | Died
    | GitState
    | Inherited
    | Note
    | Shown
    | PageChosen
    | Moved
    | HandoffOpened
    | HandoffChanged
)
Event = Observed | Decided
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
