"""Tools that say where a project stands, and what its sessions did."""

from dataclasses import asdict
from typing import Literal

from pydantic import Field

from ai_memory.api.mcp.caller import ToolCaller
from ai_memory.api.mcp.handoff_tools import brief_handoff
from ai_memory.api.mcp.reading_tools import outline
from ai_memory.api.mcp.tool import Effect, InProject, tool
from ai_memory.api.views import counts
from ai_memory.common.json_object import Json
from ai_memory.projects.project import GLOBAL
from ai_memory.recording.views import session_view, summary_of, timestamp
from ai_memory.sessions.events import Observation
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory_hooks.errors import NotFoundError

_STANDING_PAGES = 10
_STANDING_CHARS = 600


@tool(Effect.READS)
def memory_status(caller: ToolCaller, args: InProject) -> Json:
    """Name the current project, and count its pages, sessions and observations."""
    project = caller.project(args.workspace, args.project)
    caller.engine.recording.catch_up(project)
    is_named = args.project or caller.project_name
    resolved_by = "name" if is_named else caller.place().resolved_by
    return {
        "scope": {**project.scope, "resolved_by": resolved_by},
        "counts": counts(caller.engine, project),
        "problems": [asdict(problem) for problem in caller.engine.problems()[:5]],
    }


class Briefing(InProject):
    recent_pages_limit: int = Field(10, ge=0, le=100)
    recent_sessions_limit: int = Field(5, ge=0, le=100)
    settled_first: bool = Field(False, description="Put decisions and notes before sessions.")


@tool(Effect.READS, recalls=True)
def memory_briefing(caller: ToolCaller, args: Briefing) -> Json:
    """An overview: rules, pinned and recent pages, recent sessions and waiting handoffs."""
    engine, project = caller.engine, caller.project(args.workspace, args.project)
    engine.recording.catch_up(project)
    standing: dict[str, list[Json]] = {"rules": [], "slots": [], "pinned": []}
    for page in engine.pinned_pages.of([project, GLOBAL]):
        listed = standing[{"rule": "rules", "slot": "slots"}.get(page.kind, "pinned")]
        if len(listed) < _STANDING_PAGES:
            listed.append(outline(page, _STANDING_CHARS))
    recent = engine.wiki.recent([project], args.recent_pages_limit)
    if args.settled_first:
        recent.sort(key=lambda page: page.tier == "episodic")
    worked = SessionFilter(project=project, worked_after=0, limit=args.recent_sessions_limit)
    return {
        "scope": project.scope,
        "counts": counts(engine, project),
        **standing,
        "recent_pages": [outline(page) for page in recent],
        "recent_sessions": [_brief(each) for each in engine.recording.matching(worked)],
        "handoffs": [
            brief_handoff(each) for each in engine.recording.handoffs.find(project, limit=5)
        ],
    }


class Observations(InProject):
    session_id: str | None = Field(None, description="Default: the latest session but your own.")
    limit: int = Field(20, ge=1, le=200)
    offset: int = Field(0, ge=0)
    order: Literal["asc", "desc"] = "asc"
    kinds: list[str] = Field([], description="Such as prompt, command, edit, plan or reply.")
    query: str = Field("", description="Keep those that hold all these words.")
    body_max_chars: int = Field(1000, ge=1, le=16_000)


@tool(Effect.READS, recalls=True)
def memory_read_session_observations(caller: ToolCaller, args: Observations) -> Json:
    """Read one session's prompts, commands and edits, in order."""
    session = _chosen_session(caller, args)
    words = args.query.casefold().split()
    found = []
    for event in caller.engine.recording.history(session):
        if not isinstance(event, Observation) or (args.kinds and event.kind not in args.kinds):
            continue
        text = summary_of(event)
        if all(word in text.casefold() for word in words):
            found.append((event, text))
    if args.order == "desc":
        found.reverse()
    return {
        "scope": session.project.scope,
        "session": _brief(session),
        "total": len(found),
        "observations": [
            {"at": timestamp(event.at), "kind": event.kind, "body": text[: args.body_max_chars]}
            for event, text in found[args.offset : args.offset + args.limit]
        ],
    }


def _chosen_session(caller: ToolCaller, args: Observations) -> Session:
    recording, project = caller.engine.recording, caller.project(args.workspace, args.project)
    if args.session_id:
        return recording.session(args.session_id, project)
    worked = recording.matching(SessionFilter(project=project, worked_after=0, limit=2))
    if not worked:
        raise NotFoundError(f"{project} has no session yet.", remedy="Search its pages instead.")
    return next((session for session in worked if session is not caller.session), worked[0])


def _brief(session: Session) -> Json:
    view = session_view(session)
    shown = ("session_id", "agent", "title", "page", "live", "last_at")
    return {key: value for key, value in view.items() if key in shown}


TOOLS = (memory_status, memory_briefing, memory_read_session_observations)
